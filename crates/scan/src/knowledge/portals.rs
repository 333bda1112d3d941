//! How ArcGIS portals, and the applications that are made with them, name an item.

use super::lists::occurs;

pub const ONLINE: &str = "https://www.arcgis.com/";

/// The folders under a portal's `/apps/`.
pub const APPLICATIONS: &str = "embed mapviewer webappviewer webappviewer3d instant dashboards opsdashboard \
    experiencebuilder storymaps mapseries mapjournal maptour cascade shortlist storytellingswipe view viewer3d \
    publicinformation mapsandappsgallery";

/// Hosts that serve one sort of application, with its item in the path.
pub const APPLICATION_HOSTS: &str = "experience.arcgis.com storymaps.arcgis.com";

/// Other pages of a portal that are about one item.
pub const ITEM_PAGES: [&str; 4] =
    ["/home/item.html", "/home/webmap/", "/home/webscene/", "/sharing/rest/content/items/"];

/// Folders under an item that hold its pictures and styles, which is all that their users want of it.
pub const ITEM_FILES: [&str; 2] = ["/resources/", "/info/"];

/// The parameters that tell those applications and pages their item.
pub const ITEM_PARAMETERS: &str = "webmap webscene appid id layers";

/// Parts of the names, in lower case and without punctuation, under which code and configs keep an item's id.
const ITEM_NAMES: &str = "webmap webscene portalitem itemid mapid appid";

/// Calls that open a web map by its id, in ArcGIS JS 3 and Esri Leaflet.
pub const ITEM_CALLS: [&str; 2] = ["createMap", "webMap"];

/// Options and settings that hold a portal's address.
pub const PORTAL_OPTIONS: [&str; 5] = ["portalUrl", "portal", "arcgisUrl", "sharinghost", "portal-url"];

pub fn is_item_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn names_item(name: &str) -> bool {
    occurs(ITEM_NAMES, &name.replace(['-', '_'], "").to_ascii_lowercase())
}
