//! Functions, classes and the names that they bind.

use oxc_ast::ast::*;

use super::builder::{Builder, Slot};
use super::tree::{CallForm, List, Node, NodeId, UNKNOWN};

#[derive(PartialEq, Eq)]
enum Members {
    OfInstances,
    Static,
}

impl<'a> Builder<'a> {
    /// A constructor first sets the fields among its class's `elements`.
    pub fn ordinary_function(&mut self, function: &Function<'a>, elements: &[ClassElement<'a>]) -> NodeId {
        self.open_function();
        let parameters = self.parameters(&function.params);
        let body = self.sequence(|this| {
            this.push_fields(elements);
            if let Some(body) = &function.body {
                this.push_body(&body.statements);
            }
        });
        self.function_node(parameters, body)
    }

    pub fn arrow_function(&mut self, arrow: &ArrowFunctionExpression<'a>) -> NodeId {
        self.open_arrow_function();
        let parameters = self.parameters(&arrow.params);
        let body = match &arrow.body {
            ArrowFunctionBody::FunctionBody(body) => self.sequence(|this| this.push_body(&body.statements)),
            expression => {
                let value = self.optional(expression.as_expression());
                self.add(Node::Return(value))
            }
        };
        self.function_node(parameters, body)
    }

    fn function_node(&mut self, parameters: List, body: NodeId) -> NodeId {
        let index = self.close_function(parameters, body);
        if self.is_require(index) { self.add(Node::Require) } else { self.add(Node::Function(index)) }
    }

    pub fn mark_getter(&mut self, function: NodeId) {
        if let Node::Function(index) = self.node(function) {
            self.summary.functions[index as usize].is_getter = true;
        }
    }

    fn parameters(&mut self, parameters: &FormalParameters<'a>) -> List {
        let rest = parameters.rest.as_ref().map(|rest| &rest.rest.argument);
        for pattern in parameters.items.iter().map(|item| &item.pattern).chain(rest) {
            self.declare_pattern(pattern, Slot::Own);
        }
        self.list(|this| {
            for item in &parameters.items {
                let target = this.pattern(&item.pattern);
                let id = this.with_default(target, item.initializer.as_deref());
                this.push(id);
            }
            this.push_rest(rest);
        })
    }

    fn push_rest(&mut self, rest: Option<&BindingPattern<'a>>) {
        if let Some(rest) = rest {
            let target = self.pattern(rest);
            let id = self.add(Node::Spread(target));
            self.push(id);
        }
    }

    pub fn declare_pattern(&mut self, pattern: &BindingPattern<'a>, slot: Slot) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.declare(name.name.as_str(), slot),
            _ => pattern.get_binding_identifiers().iter().for_each(|name| self.declare(name.name.as_str(), slot)),
        }
    }

    pub fn pattern(&mut self, pattern: &BindingPattern<'a>) -> NodeId {
        self.nested(|this| match pattern {
            BindingPattern::BindingIdentifier(name) => this.variable(name.name.as_str()),
            BindingPattern::AssignmentPattern(defaulted) => {
                let target = this.pattern(&defaulted.left);
                this.with_default(target, Some(&defaulted.right))
            }
            BindingPattern::ArrayPattern(array) => {
                let items = this.list(|this| {
                    for element in &array.elements {
                        let id = element.as_ref().map_or(UNKNOWN, |element| this.pattern(element));
                        this.push(id);
                    }
                    this.push_rest(array.rest.as_ref().map(|rest| &rest.argument));
                });
                this.add(Node::Array(items))
            }
            BindingPattern::ObjectPattern(object) => {
                let entries = this.list(|this| {
                    for property in &object.properties {
                        let key = this.property_key(&property.key);
                        let target = this.pattern(&property.value);
                        this.push(key);
                        this.push(target);
                    }
                    if let Some(rest) = &object.rest {
                        this.push(UNKNOWN);
                        this.push_rest(Some(&rest.argument));
                    }
                });
                this.add(Node::Object(entries))
            }
        })
    }

    pub fn class(&mut self, class: &Class<'a>) -> NodeId {
        let elements = &class.body.body;
        let parent = self.optional(class.heritage.as_ref().map(|heritage| &heritage.expression));
        let written = elements.iter().find_map(|element| match element {
            ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&method.value),
            _ => None,
        });
        let constructor = match written {
            Some(function) => self.ordinary_function(function, elements),
            None => self.implied_constructor(elements, class.span.start),
        };
        let methods = self.class_members(elements, Members::OfInstances);
        let statics = self.class_members(elements, Members::Static);
        self.add(Node::Class { constructor, parent, methods, statics })
    }

    /// `constructor() { super(...arguments) }`
    fn implied_constructor(&mut self, elements: &[ClassElement<'a>], at: u32) -> NodeId {
        self.open_function();
        self.reserve_arguments();
        let body = self.sequence(|this| {
            let callee = this.add(Node::Super);
            let all = this.variable("arguments");
            let spread = this.add(Node::Spread(all));
            let arguments = this.list(|this| this.push(spread));
            let call = this.add(Node::Call { callee, arguments, at, form: CallForm::Plain });
            this.push(call);
            this.push_fields(elements);
        });
        self.function_node(List::default(), body)
    }

    fn push_fields(&mut self, elements: &[ClassElement<'a>]) {
        for element in elements {
            if let ClassElement::PropertyDefinition(field) = element
                && !field.r#static
                && let Some(value) = &field.value
            {
                let object = self.add(Node::This);
                let key = self.property_key(&field.key);
                let target = self.add(Node::Index { object, key });
                let value = self.expression(value);
                let id = self.assign(target, value);
                self.push(id);
            }
        }
    }

    fn class_members(&mut self, elements: &[ClassElement<'a>], members: Members) -> NodeId {
        let statics = members == Members::Static;
        let entries = self.list(|this| {
            for element in elements {
                let (key, value) = match element {
                    ClassElement::MethodDefinition(method)
                        if method.r#static == statics && !method.kind.is_constructor() && !method.kind.is_set() =>
                    {
                        let value = this.ordinary_function(&method.value, &[]);
                        if method.kind == MethodDefinitionKind::Get {
                            this.mark_getter(value);
                        }
                        (this.property_key(&method.key), value)
                    }
                    ClassElement::PropertyDefinition(field) if statics && field.r#static => {
                        (this.property_key(&field.key), this.optional(field.value.as_ref()))
                    }
                    ClassElement::StaticBlock(block) if statics => {
                        this.open_function();
                        let body = this.sequence(|this| this.push_body(&block.body));
                        (this.key("static"), this.function_node(List::default(), body))
                    }
                    _ => continue,
                };
                this.push(key);
                this.push(value);
            }
        });
        self.add(Node::Object(entries))
    }
}
