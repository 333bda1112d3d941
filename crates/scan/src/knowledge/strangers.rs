//! Scripts and frames of third parties that hold no site's layers, and are never fetched.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::lists::{Words, occurs};

/// Hosts of code. Subdomains count too.
const LIBRARY_HOSTS: &[&str] = &[
    // Packages and libraries.
    "cdnjs.cloudflare.com ajax.cloudflare.com unpkg.com jsdelivr.net esm.sh esm.run skypack.dev jspm.io jquery.com \
     bootstrapcdn.com maxcdn.com aspnetcdn.com bootcss.com bootcdn.net staticfile.org polyfill.io datatables.net \
     fontawesome.com tailwindcss.com d3js.org plot.ly highcharts.com sencha.com sencha.io cachefly.net \
     ajax.googleapis.com googlecode.com gstatic.com ampproject.org typekit.net zencdn.net json-schema.org",
    // Map libraries and global base maps.
    "leafletjs.com openlayers.org cesium.com cesiumjs.org maps.googleapis.com mapbox.com maptiler.com cartocdn.com \
     stadiamaps.com openfreemap.org maplibre.org virtualearth.net js.arcgis.com basemaps.arcgis.com \
     basemaps-api.arcgis.com cdn.arcgis.com static.arcgis.com arcgisonline.com api.map.baidu.com webapi.amap.com \
     api-maps.yandex.ru",
];

/// Hosts whose frames hold no map service either.
const WIDGET_HOSTS: &[&str] = &[
    // Counters, tag managers and experiments.
    "google.com google-analytics.com googletagmanager.com googleoptimize.com cloudflareinsights.com hotjar.com \
     clarity.ms adobedtm.com omtrdc.net tiqcdn.com chartbeat.com parsely.com optimizely.com etracker.com etracker.de \
     ioam.de iocnt.net aticdn.net gemius.pl scorecardresearch.com quantserve.com statcounter.com histats.com \
     siteimproveanalytics.com plausible.io matomo.cloud piwik.pro segment.com mixpanel.com newrelic.com nr-data.net \
     sentry-cdn.com speedcurve.com crazyegg.com mouseflow.com cxense.com permutive.app permutive.com stats.wp.com \
     hs-scripts.com hs-analytics.net mc.yandex.ru top.mail.ru hm.baidu.com cnzz.com 51.la wcs.naver.net",
    // Advertising.
    "googlesyndication.com googletagservices.com googleadservices.com doubleclick.net amazon-adsystem.com \
     outbrain.com taboola.com criteo.net criteo.com teads.tv adnxs.com adform.net adition.com adspirit.de \
     pubmatic.com rubiconproject.com indexww.com openx.net sascdn.com smartadserver.com moatads.com \
     adsafeprotected.com sharethrough.com revcontent.com mgid.com infolinks.com skimresources.com crwdcntrl.net \
     mediavine.com media.net ezoic.net stroeerdigitalgroup.de vidoomy.com e-planning.net bat.bing.com",
    // Consent.
    "cookiebot.com cookiebot.eu cookielaw.org onetrust.com usercentrics.eu consensu.org consentmanager.net \
     privacy-mgmt.com sp-prod.net privacymanager.io opencmp.net iubenda.com osano.com didomi.io privacy-center.org \
     trustarc.com cookiefirst.com cookieyes.com cookie-script.com cookieinformation.com termly.io axept.io ccm19.de",
    // Sharing, comments, players, payment, chat and notifications.
    "facebook.net facebook.com twitter.com x.com instagram.com pinterest.com linkedin.com licdn.com tiktok.com vk.com \
     addthis.com addtoany.com sharethis.com disqus.com gravatar.com youtube.com vimeo.com jwplayer.com jwpcdn.com \
     jwplatform.com brightcove.net readspeaker.com stripe.com paypal.com trustpilot.com recaptcha.net hcaptcha.com \
     mailchimp.com hsforms.net intercom.io zdassets.com tawk.to onesignal.com cleverpush.com tinypass.com \
     youtube-nocookie.com dailymotion.com spotify.com soundcloud.com giphy.com issuu.com slideshare.net c0.wp.com \
     s0.wp.com s1.wp.com s2.wp.com widgets.wp.com public-api.wordpress.com jetpack.wordpress.com",
];

/// First labels of the hosts that sites and their contractors set up for the same.
static HOST_LABELS: Words =
    Words::new("ad ads adserver analytics cmp consent matomo piwik pixel stats tag tags track tracking");

/// Parts of the names of such scripts, wherever they lie. A word like "tracker" is missing, since maps track too.
const FILE_WORDS: &str = "adsbygoogle prebid gtag. gtm. gtm4wp google-analytics googleanalytics matomo piwik fbevents \
    cookieconsent cookie-consent cookie_consent cookie-notice cookie-law cookiebanner cookie-banner borlabs-cookie \
    tarteaucitron klaro. recaptcha";

static LIBRARY_DOMAINS: LazyLock<HashSet<&str>> = LazyLock::new(|| domains(LIBRARY_HOSTS));
static WIDGET_DOMAINS: LazyLock<HashSet<&str>> = LazyLock::new(|| domains(WIDGET_HOSTS));

fn domains(rows: &[&'static str]) -> HashSet<&'static str> {
    rows.iter().flat_map(|row| row.split(' ')).collect()
}

fn is_under(domains: &HashSet<&str>, host: &str) -> bool {
    let parents = host.match_indices('.').filter_map(|(dot, _)| host.get(dot + 1..));
    [host].into_iter().chain(parents).any(|domain| domains.contains(domain))
}

pub fn is_listed_host(host: &str) -> bool {
    is_under(&LIBRARY_DOMAINS, host) || is_under(&WIDGET_DOMAINS, host)
}

/// Whether a frame's address, as it is written, is that of a counter, an advertisement, a player or the like.
pub fn is_widget(address: &str) -> bool {
    let host = address
        .trim_start_matches("https:")
        .trim_start_matches("http:")
        .strip_prefix("//")
        .and_then(|rest| rest.split(['/', '?', ':']).next());
    host.is_some_and(|host| is_under(&WIDGET_DOMAINS, host))
}

/// Whether a file's name, in lower case, is that of a counter, an advertisement or a request for consent.
pub fn is_tracking_file(name: &str) -> bool {
    occurs(FILE_WORDS, name)
}

/// Whether a host is named for such scripts. An office of statistics may be named so too, and have maps of its own.
pub fn is_tracking_host(host: &str) -> bool {
    host.split_once('.').is_some_and(|(label, rest)| HOST_LABELS.has(label) && rest.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_listed_with_its_subdomains_only() {
        assert!(is_listed_host("securepubads.g.doubleclick.net") && is_listed_host("unpkg.com"));
        assert!(is_widget("//www.youtube.com/embed/x") && !is_widget("https://openlayers.org/example"));
        assert!(!is_listed_host("notunpkg.com") && !is_listed_host("storage.googleapis.com"));
    }
}
