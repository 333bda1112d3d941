//! Classes, prototypes and `new`.

use super::machine::Machine;
use super::value::{ObjectId, Role, Value};
use crate::summary::NodeId;

/// Classes with more methods than this are a library's, whose methods need no second run for an instance.
const MAX_PRIMED_METHODS: usize = 24;

/// The property in which a class keeps what it extends, which may be foreign.
const PARENT: &str = "extends";

impl<'a> Machine<'a> {
    pub fn prototype_of(&mut self, function: ObjectId) -> ObjectId {
        self.heap.own(function, "prototype").object().unwrap_or_else(|| {
            let prototype = self.heap.create(Role::Plain);
            self.heap[prototype].label = self.heap[function].label;
            self.heap.set(function, "prototype", Value::Object(prototype));
            prototype
        })
    }

    /// `new`, also of the plain objects that libraries such as Leaflet and Dojo make classes from.
    pub fn construct(&mut self, class: ObjectId, arguments: &[Value<'a>]) -> Value<'a> {
        let (prototype, constructor) = match self.heap[class].role {
            Role::Function(_) => (self.prototype_of(class), Value::Object(class)),
            _ => (class, self.heap.join(self.heap.inherited(class, "initialize"), self.heap.own(class, "constructor"))),
        };
        let instance = self.heap.create(Role::Plain);
        self.heap[instance].prototype = Some(prototype);
        let made = self.invoke_any(constructor, Value::Object(instance), arguments);
        if self.heap[instance].has_lead && self.heap[prototype].properties.len() <= MAX_PRIMED_METHODS {
            let methods = self.heap[prototype]
                .properties
                .iter()
                .filter(|(name, _)| !["initialize", "constructor"].contains(name));
            for method in methods.filter_map(|(_, method)| method.object()) {
                self.agenda.run_later(method, Value::Object(instance));
            }
        }
        Value::Object(made.object().unwrap_or(instance))
    }

    pub fn class(&mut self, constructor: NodeId, parent: NodeId, methods: NodeId, statics: NodeId) -> Value<'a> {
        let written_parent = self.evaluate(parent);
        let parent = written_parent.object();
        let (Value::Object(class), Value::Object(prototype)) = (self.evaluate(constructor), self.evaluate(methods))
        else {
            return Value::Unknown;
        };
        self.heap[class].prototype = parent;
        self.heap[class].properties.push((PARENT, written_parent));
        self.heap[prototype].prototype = parent.map(|parent| self.prototype_of(parent));
        self.heap.set(class, "prototype", Value::Object(prototype));
        let statics = self.evaluate(statics);
        self.copy_properties(class, statics);
        Value::Object(class)
    }

    pub fn parent_class(&self) -> Value<'a> {
        self.now.callee.map_or(Value::Unknown, |class| self.heap.own(class, PARENT))
    }

    pub fn parent_prototype(&self) -> Value<'a> {
        let home = self.now.callee.and_then(|method| self.heap[method].owner);
        home.and_then(|home| self.heap[home].prototype).map_or(Value::Unknown, Value::Object)
    }
}
