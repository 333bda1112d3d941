//! The conventions of module and class loaders.

/// What a call tells a loader of classes.
#[derive(Clone, Copy)]
pub enum LoaderCall {
    /// Its options name an application, its folder and its classes.
    Application,
    /// Its options have `paths`, from namespaces to folders.
    Paths,
    /// It takes a namespace and its folder.
    Path,
    /// Its second argument lists the classes that a class needs.
    Define,
    /// It takes the names of classes.
    Classes,
    /// It takes the id of an AMD module, with dots for slashes.
    DottedModule,
}

const LOADER_CALLS: &[(&str, &str, LoaderCall)] = &[
    // Ext JS 4 and later, before it is built.
    ("Ext", "application", LoaderCall::Application),
    ("Loader", "setConfig", LoaderCall::Paths),
    ("Loader", "setPath", LoaderCall::Path),
    ("Ext", "define", LoaderCall::Define),
    ("Ext", "require", LoaderCall::Classes),
    ("Ext", "syncRequire", LoaderCall::Classes),
    ("Ext", "create", LoaderCall::Classes),
    // Dojo before AMD, as in ArcGIS JS 2 and early 3.
    ("dojo", "require", LoaderCall::DottedModule),
];

/// Options of an Ext JS class that list other classes, and the folder of those that are listed by a short name.
pub const CLASS_OPTIONS: [(&str, &str); 7] = [
    ("requires", ""),
    ("uses", ""),
    ("extend", ""),
    ("mainView", "view"),
    ("views", "view"),
    ("controllers", "controller"),
    ("stores", "store"),
];

/// Namespaces of libraries, whose classes hold no layers of the site.
pub const FOREIGN_NAMESPACES: &str = "Ext GeoExt";

/// AMD packages that come with the ArcGIS API, and the loader's own modules.
pub const FOREIGN_PACKAGES: &str = "esri dojo dijit dojox dgrid dstore require exports module domReady";

/// The globals in which Dojo finds its config.
pub const DOJO_CONFIGS: [&str; 2] = ["dojoConfig", "djConfig"];

pub fn loader_call(owner: &str, name: &str) -> Option<LoaderCall> {
    LOADER_CALLS.iter().find(|row| row.0 == owner && row.1 == name).map(|row| row.2)
}
