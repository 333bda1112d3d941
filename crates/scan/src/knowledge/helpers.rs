//! Functions of the language, the browser and general libraries that are known by name, and what each does.

use std::sync::LazyLock;

use foldhash::HashMap;

/// What a function does. The interpreter has one arm for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// Defines, loads or configures AMD modules.
    Amd,
    Url,
    Query,
    /// Writes an object as a query string, after this mark.
    QueryText(&'static str),
    Encode,
    Decode,
    DecodeBase64,
    Promise,
    List,
    EmptyTable,
    TableOfPairs,
    /// Gives its first argument, or something that stands for it.
    Same,
    /// Reads the text of a config.
    Parse,
    Stringify,
    /// Gives an array that starts with its argument.
    State,
    /// Gives what its argument returns.
    Computed,
    /// Calls a component with its properties.
    Element,
    /// Makes a client whose requests start with its `baseURL`.
    Client,
    Template,
    /// Stands for its `url`.
    Resource,
    ElementById,
    FieldValue,
    Attribute,
    /// Makes a class that takes what a map library's class takes.
    Subclass,
    Inherit,
    Keys,
    Values,
    Entries,
    DefineProperty,
    Each(Order),
    /// Takes a function, and then its `this`.
    Bind,
    /// Takes a `this`, and then its function.
    Hitch,
    SetOptions,
    /// Copies properties into its first object.
    Merge,
    /// Makes a class of its last object.
    Class,
}

/// What a loop's callback is given first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    ValueFirst,
    KeyFirst,
}

/// When a row holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// Only if no file of the page defines the function, since sites use such names for their own.
    IfUndefined,
    /// Also if the page brings the library, whose code is too tangled to follow.
    Always,
    /// As `Always`, given more than one argument.
    WithSeveralArguments,
}

pub struct Row {
    /// The objects of which it is a member, parted by spaces.
    owners: &'static str,
    names: &'static str,
    pub helper: Helper,
    pub holds: Holds,
}

const ANY: &str = "*";
const NONE: &str = "";

const fn row(owners: &'static str, names: &'static str, helper: Helper) -> Row {
    Row { owners, names, helper, holds: Holds::IfUndefined }
}

const fn always(owners: &'static str, names: &'static str, helper: Helper) -> Row {
    Row { holds: Holds::Always, ..row(owners, names, helper) }
}

/// Of the rows for one name, the first that applies counts.
static ROWS: &[Row] = &[
    // RequireJS and Dojo. With one argument, `require` is more likely a bundler's.
    always(ANY, "define requirejs", Helper::Amd),
    Row { holds: Holds::WithSeveralArguments, ..row(ANY, "require", Helper::Amd) },
    row("require requirejs", "config", Helper::Amd),
    // The browser's, for which pages bring polyfills.
    always(ANY, "URL", Helper::Url),
    always(ANY, "URLSearchParams", Helper::Query),
    always(ANY, "Promise", Helper::Promise),
    // The language's and the browser's.
    row(ANY, "encodeURIComponent", Helper::Encode),
    row(ANY, "decodeURIComponent decodeURI unescape", Helper::Decode),
    row(ANY, "atob", Helper::DecodeBase64),
    row(ANY, "Array Set", Helper::List),
    row(ANY, "Map", Helper::EmptyTable),
    row(NONE, "Map", Helper::TableOfPairs),
    row(ANY, "encodeURI escape String", Helper::Same),
    row(NONE, "structuredClone Request", Helper::Same),
    row("Promise", "resolve all", Helper::Same),
    row("Array", "from", Helper::Same),
    row("JSON $ jQuery", "parse parseJSON", Helper::Parse),
    row("JSON", "stringify", Helper::Stringify),
    row(ANY, "getElementById querySelector", Helper::ElementById),
    // axios and its like. It comes before `Object.create`, which has the same name.
    always(ANY, "create", Helper::Client),
    row("Object", "create", Helper::Inherit),
    row("Object", "freeze seal", Helper::Same),
    row("Object", "fromEntries", Helper::TableOfPairs),
    row("Object", "keys", Helper::Keys),
    row("Object", "values", Helper::Values),
    row("Object", "entries", Helper::Entries),
    row("Object", "defineProperty", Helper::DefineProperty),
    // React.
    always(ANY, "createElement jsx jsxs jsxDEV", Helper::Element),
    always(ANY, "useState", Helper::State),
    always(ANY, "useRef useCallback", Helper::Same),
    always(ANY, "useMemo", Helper::Computed),
    row(ANY, "memo forwardRef", Helper::Same),
    // Vue.
    row(ANY, "h createVNode", Helper::Element),
    row(ANY, "ref shallowRef reactive unref defineComponent", Helper::Same),
    row(ANY, "computed", Helper::Computed),
    // Leaflet's utilities and classes.
    always(ANY, "getParamString", Helper::QueryText("?")),
    row(ANY, "setOptions", Helper::SetOptions),
    row(ANY, "extend", Helper::Subclass),
    // jQuery, Underscore and Ext JS.
    always(ANY, "$ jQuery", Helper::ElementById),
    always("$ jQuery", "each", Helper::Each(Order::KeyFirst)),
    always("_ Ext", "each", Helper::Each(Order::ValueFirst)),
    always("$ jQuery _ Ext", "extend", Helper::Merge),
    always("$ jQuery _ Ext", "param", Helper::QueryText("")),
    row(ANY, "val", Helper::FieldValue),
    row(ANY, "data attr getAttribute", Helper::Attribute),
    // Dojo, and OpenLayers 2's classes.
    row(ANY, "hitch", Helper::Hitch),
    row("lang dojo", "replace", Helper::Template),
    row(ANY, "declare Class", Helper::Class),
    // Cesium wraps an address to add headers to it.
    row("Cesium", "Resource", Helper::Resource),
    row(NONE, "Resource", Helper::Resource),
    // Readers of YAML and CSV, whose files are parsed already.
    always("jsyaml yaml YAML Papa d3", "load safeLoad parse csvParse tsvParse", Helper::Parse),
    // Names that many libraries share.
    row(ANY, "param urlEncode getParameterString objectToQuery", Helper::QueryText("")),
    row(ANY, "template format substitute sprintf", Helper::Template),
    row(ANY, "each forEach map forOwn", Helper::Each(Order::ValueFirst)),
    row(ANY, "bind proxy", Helper::Bind),
    row(ANY, "assign extend merge mixin apply applyIf", Helper::Merge),
    row(ANY, "debounce throttle", Helper::Same),
];

static BY_NAME: LazyLock<HashMap<&str, Vec<&Row>>> = LazyLock::new(|| {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for row in ROWS {
        row.names.split(' ').for_each(|name| by_name.entry(name).or_default().push(row));
    }
    by_name
});

/// The rows for a call, given the last two parts of its name.
pub fn rows<'n>(owner: &'n str, name: &str) -> impl Iterator<Item = &'static Row> + use<'n> {
    let is_owned = move |row: &&Row| row.owners == ANY || row.owners.split(' ').any(|known| known == owner);
    BY_NAME.get(name).into_iter().flatten().copied().filter(is_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_chooses_among_the_rows_of_a_name() {
        let first = |owner, name| rows(owner, name).next().map(|row| row.helper);
        assert_eq!(first("$", "each"), Some(Helper::Each(Order::KeyFirst)));
        assert_eq!(first("util", "each"), Some(Helper::Each(Order::ValueFirst)));
        assert_eq!(first("", "Request"), Some(Helper::Same));
        assert_eq!(first("OpenLayers", "Request"), None);
    }
}
