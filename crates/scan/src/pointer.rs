//! What a page names in place of a service, and which takes further requests to follow.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::knowledge::lists;
use crate::knowledge::portals::{self, APPLICATIONS, ITEM_PARAMETERS, ONLINE};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pointer {
    /// A web map, application or layer of an ArcGIS portal, by the address of its description: `…/content/items/ID`.
    PortalItem(Url),
    /// A component of SuperMap iServer that serves maps, by the folder of its interfaces: `…/services/NAME/`.
    SuperMapMaps(Url),
    /// The same for one that serves features.
    SuperMapData(Url),
}

impl Pointer {
    /// What an address points to by its shape.
    pub fn of_address(url: &Url) -> Option<Self> {
        let is_web = matches!(url.scheme(), "http" | "https");
        is_web.then(|| item_in(url).or_else(|| component_in(url))).flatten()
    }

    /// `portal` is the portal's root, or any address of its interface. Without one, it is ArcGIS Online.
    pub fn of_item(portal: Option<&Url>, id: &str) -> Option<Self> {
        let online = Url::parse(ONLINE).ok()?;
        let portal = portal.filter(|url| url.scheme().starts_with("http") && !is_online(url)).unwrap_or(&online);
        let path = format!("{}/", portal.path().trim_end_matches('/'));
        let root = ["/sharing/", "/home/"].iter().find_map(|mark| path.split_once(mark)).map(|(root, _)| root);
        let root = root.unwrap_or(path.trim_end_matches('/'));
        let item = at_path(portal, &format!("{root}/sharing/rest/content/items/{}", id.to_ascii_lowercase()))?;
        portals::is_item_id(id).then_some(Self::PortalItem(item))
    }

    /// A quick test that every address which points somewhere passes.
    pub(crate) fn may_be_in(address: &str) -> bool {
        let mut words = address.split(|c: char| !c.is_ascii_alphanumeric());
        address.contains("/rest/") || words.any(portals::is_item_id)
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::PortalItem(url) => write!(out, "the ArcGIS item {url}"),
            Self::SuperMapMaps(url) | Self::SuperMapData(url) => write!(out, "the SuperMap service {url}"),
        }
    }
}

/// On the same server, without any login or query.
fn at_path(server: &Url, path: &str) -> Option<Url> {
    let mut url = Url::parse(&server.origin().ascii_serialization()).ok()?;
    url.set_path(path);
    Some(url)
}

/// Each organisation has a name of its own there, and all of them give the same items.
fn is_online(url: &Url) -> bool {
    url.domain().is_some_and(|host| host == "arcgis.com" || host.ends_with(".arcgis.com"))
}

fn item_in(url: &Url) -> Option<Pointer> {
    if portals::ITEM_FILES.iter().any(|folder| url.path().contains(folder)) {
        return None;
    }
    let parameter = |names: &str| {
        let mut named = url.query_pairs().filter(|(name, _)| lists(names, name));
        named.find(|(_, value)| portals::is_item_id(value)).map(|(_, id)| id.into_owned())
    };
    let Some(root) = portal_root(url) else {
        // A site's own copy of a viewer takes its map from ArcGIS Online, unless it is told otherwise.
        return Pointer::of_item(None, &parameter("webmap webscene")?);
    };
    let mut segments = url.path().split('/').chain(url.fragment().unwrap_or_default().split('/'));
    let id = parameter(ITEM_PARAMETERS).or_else(|| segments.find(|it| portals::is_item_id(it)).map(String::from))?;
    Pointer::of_item(at_path(url, root).as_ref(), &id)
}

/// The path of the portal, if the address is one of its pages for an item.
fn portal_root(url: &Url) -> Option<&str> {
    let path = url.path();
    if let Some((root, _)) = portals::ITEM_PAGES.iter().find_map(|page| path.split_once(page)) {
        return Some(root);
    }
    if let Some((root, application)) = path.split_once("/apps/") {
        let is_stock = lists(APPLICATIONS, application.split('/').next()?);
        return (is_stock || is_online(url) || root.ends_with("/portal")).then_some(root);
    }
    lists(portals::APPLICATION_HOSTS, url.domain()?).then_some("")
}

fn component_in(url: &Url) -> Option<Pointer> {
    let (component, resource) = url.path().split_once("/rest/")?;
    let (services, name) = component.rsplit_once('/')?;
    let is_plain = !name.is_empty() && !name.contains("%01") && !name.contains("%7B");
    // Servers are installed under other names too, but then the component's name shows its sort.
    let is_server = services.ends_with("/iserver/services")
        || services.ends_with("/services") && (name.starts_with("map-") || name.starts_with("data-"));
    let folder = at_path(url, &format!("{component}/")).filter(|_| is_plain && is_server)?;
    match resource.split(['/', '.', '%']).next()? {
        "maps" => Some(Pointer::SuperMapMaps(folder)),
        "data" => Some(Pointer::SuperMapData(folder)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "0123456789abcdef0123456789abcdef";

    fn pointed(address: &str) -> Option<String> {
        let address = address.replace("ID", ID);
        let (Pointer::PortalItem(url) | Pointer::SuperMapMaps(url) | Pointer::SuperMapData(url)) =
            Pointer::of_address(&address.parse().unwrap())?;
        assert!(Pointer::may_be_in(&address), "{address}");
        Some(url.as_str().replace(ID, "ID"))
    }

    #[test]
    fn the_applications_of_a_portal_name_its_items() {
        for page in [
            "apps/Embed/index.html?webmap=ID&zoom=true",
            "apps/webappviewer/index.html?id=ID",
            "apps/instant/basic/index.html?appid=ID",
            "apps/dashboards/ID",
            "apps/opsdashboard/index.html#/ID",
            "apps/experiencebuilder/experience/?id=ID",
            "apps/storymaps/stories/ID",
            "home/item.html?id=ID&token=secret",
            "sharing/rest/content/items/ID/data",
        ] {
            let item = pointed(&format!("https://a.test/gis/{page}"));
            assert_eq!(item.unwrap(), "https://a.test/gis/sharing/rest/content/items/ID", "{page}");
        }
    }

    #[test]
    fn all_hosts_of_arcgis_online_are_one_portal() {
        for page in [
            "https://experience.arcgis.com/experience/ID/page/Home",
            "https://storymaps.arcgis.com/stories/ID",
            "https://town.maps.arcgis.com/apps/Anything/index.html?appid=ID",
            "https://a.test/viewer/?webmap=ID",
        ] {
            assert_eq!(pointed(page).unwrap(), "https://www.arcgis.com/sharing/rest/content/items/ID", "{page}");
        }
    }

    #[test]
    fn other_hashes_are_no_items() {
        assert_eq!(pointed("https://a.test/apps/shop/?id=ID"), None);
        assert_eq!(pointed("https://cdn.arcgis.com/sharing/rest/content/items/ID/resources/styles/root.json"), None);
        assert_eq!(pointed("https://services.arcgis.com/ID/arcgis/rest/services"), None);
    }

    #[test]
    fn a_map_of_supermap_points_to_its_component() {
        let map = pointed("http://a.test:8090/iserver/services/land/rest/maps/Use/tileImage.png?x=1");
        assert_eq!(map.unwrap(), "http://a.test:8090/iserver/services/land/");
        assert_eq!(pointed("http://a.test/iserver/services/3D-town/rest/realspace"), None);
        assert_eq!(pointed("http://a.test/services/shop/rest/data"), None);
    }
}
