//! Where a file may lie, given its name in the code.

use url::Url;

use crate::knowledge::files;
use crate::program::Program;
use crate::shape::{self, Address, Base, HOLE, Shape};

/// Where an import leads, unless it names a package.
pub fn import_address(program: &Program, importer: u32, specifier: &str) -> Option<Url> {
    let is_path = specifier.starts_with(['.', '/']) || shape::is_absolute(specifier);
    let is_asset = files::IMPORTED_ASSETS.iter().any(|ending| specifier.ends_with(ending));
    (is_path && !is_asset).then(|| program.beside(importer, specifier)).flatten()
}

/// Where a file of this name may be, the likeliest first: by the page, or by the script that names it.
pub fn places(program: &Program, name: &str, named_in: u32) -> Vec<Url> {
    let name = name.trim();
    let name = name.split_once('?').filter(|(_, query)| query.contains(HOLE)).map_or(name, |(path, _)| path);
    let name = name.strip_prefix(HOLE).map_or(name, |rest| rest.trim_start_matches('/'));
    if name.contains([HOLE, '{', '*', '<', '\n', '$']) {
        return Vec::new();
    }
    let mut places: Vec<Url> = Vec::new();
    // "assets/a.js" in /app/assets/index.js is /app/assets/a.js.
    if let Some((folder, _)) = name.trim_start_matches("./").split_once('/').filter(|(folder, _)| folder.len() > 2)
        && !shape::is_absolute(name)
        && let Some((root, _)) = program.folder_of(named_in).rsplit_once(&format!("/{folder}/"))
    {
        places.extend(program.beside(named_in, &format!("{root}/{name}")));
    }
    let mut usual = [program.page.resolve(name), program.beside(named_in, name)];
    if program.code(named_in).is_module && name.starts_with('.') && name.ends_with("js") {
        usual.reverse();
    }
    places.extend(usual.into_iter().flatten());
    places.dedup();
    places
}

/// As [`places`], but none for a request to another host's service, which may end in `.json` or `.xml` too.
pub fn places_of_name(program: &Program, name: &str, named_in: u32) -> Vec<Url> {
    let is_request = Address::read(name, program.page).is_some_and(|address| {
        matches!(address.shape, Shape::Request(_) | Shape::Path(_))
            && !address.url.as_str().starts_with(program.page.origin())
    });
    if is_request { Vec::new() } else { places(program, name, named_in) }
}

/// Whether an address without an extension lies on the page's host, and is named as if it answered with a config.
pub fn is_config_route(program: &Program, address: &str) -> bool {
    let url = program.page.resolve(address).filter(|url| program.page.shares_host(url) && !address.contains(HOLE));
    let last = url.as_ref().and_then(|url| url.path().trim_end_matches('/').rsplit('/').next());
    last.is_some_and(files::names_config_route)
}

/// The configs that the page's viewers load by convention, each as the places where it may lie.
pub fn viewer_files(program: &Program) -> Vec<Vec<Url>> {
    let page = program.page;
    let conventional = program.signs.viewers().flat_map(|viewer| viewer.files);
    let conventional = conventional.map(|names| names.split('|').filter_map(|name| page.resolve(name)).collect());
    let with_extension = |name: String| if shape::loaded_extension(&name).is_some() { name } else { name + ".json" };
    let named = page.named_configs().into_iter().map(with_extension);
    conventional.chain(named.map(|name| Vec::from_iter(page.resolve(&name)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::signs::Signs;
    use crate::page_address::PageAddress;
    use crate::summary::Summary;

    /// For a name in `/app/assets/index.js`, on the page `/town/`.
    fn paths_of(name: &str) -> Vec<String> {
        let url = Url::parse("http://a.test/town/").unwrap();
        let script = url.join("/app/assets/index.js").unwrap();
        let page = PageAddress::new(&url, &url);
        let code = Summary::default();
        let mut program = Program::of_code(&page, Signs::default(), &code);
        program.files[0].url = Some(&script);
        places_of_name(&program, name, 0).iter().map(|url| url.path().to_owned()).collect()
    }

    #[test]
    fn a_file_lies_by_the_page_or_else_by_its_script() {
        assert_eq!(paths_of("a.json"), ["/town/a.json", "/app/assets/a.json"]);
    }

    #[test]
    fn a_name_that_repeats_the_folder_of_its_script_lies_there() {
        assert_eq!(paths_of("assets/a.js")[0], "/app/assets/a.js");
    }

    #[test]
    fn patterns_and_services_are_no_files() {
        assert!(paths_of("tiles/{z}.json").is_empty());
        assert!(paths_of("http://b.test/wmts/1.0.0/WMTSCapabilities.xml").is_empty());
    }
}
