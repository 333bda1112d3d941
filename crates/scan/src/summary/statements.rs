//! Statements and declarations.

use oxc_ast::ast::*;

use super::builder::{Builder, Slot};
use super::tree::{Node, NodeId, UNKNOWN, Visited};

impl<'a> Builder<'a> {
    pub fn push_body(&mut self, statements: &[Statement<'a>]) {
        self.declare_variables(statements);
        self.declare_block(statements);
        self.push_statements(statements);
    }

    /// Declares every `var`, however deep in blocks it lies.
    pub fn declare_variables(&mut self, statements: &[Statement<'a>]) {
        let mut inner: Vec<&Statement<'a>> = Vec::new();
        let mut outer = statements.iter();
        while let Some(statement) = inner.pop().or_else(|| outer.next()) {
            let mut variables = None;
            match statement {
                Statement::BlockStatement(block) => inner.extend(&block.body),
                Statement::IfStatement(choice) => {
                    inner.extend([&choice.consequent].into_iter().chain(&choice.alternate))
                }
                Statement::WhileStatement(repeat) => inner.push(&repeat.body),
                Statement::DoWhileStatement(repeat) => inner.push(&repeat.body),
                Statement::LabeledStatement(labelled) => inner.push(&labelled.body),
                Statement::SwitchStatement(switch) => {
                    inner.extend(switch.cases.iter().flat_map(|case| &case.consequent))
                }
                Statement::TryStatement(attempt) => {
                    let handler = attempt.handler.iter().map(|handler| &handler.body);
                    let blocks = [&attempt.block].into_iter().chain(handler).chain(&attempt.finalizer);
                    inner.extend(blocks.flat_map(|block| &block.body));
                }
                Statement::ForStatement(repeat) => {
                    inner.push(&repeat.body);
                    if let Some(ForStatementInit::VariableDeclaration(declared)) = &repeat.init {
                        variables = Some(&**declared);
                    }
                }
                Statement::ForInStatement(each) => {
                    inner.push(&each.body);
                    variables = loop_variables(&each.left);
                }
                Statement::ForOfStatement(each) => {
                    inner.push(&each.body);
                    variables = loop_variables(&each.left);
                }
                other => {
                    if let Some(Declaration::VariableDeclaration(declared)) = declaration_in(other) {
                        variables = Some(declared);
                    }
                }
            }
            for declarator in variables.iter().filter(|all| all.kind.is_var()).flat_map(|all| &all.declarations) {
                self.declare_pattern(&declarator.id, Slot::Shared);
            }
        }
    }

    pub fn declare_block(&mut self, statements: &[Statement<'a>]) {
        for declaration in statements.iter().filter_map(declaration_in) {
            match declaration {
                Declaration::VariableDeclaration(variables) => self.declare_lexical(variables),
                other => other.id().into_iter().for_each(|id| self.declare(id.name.as_str(), Slot::Own)),
            }
        }
    }

    fn declare_lexical(&mut self, variables: &VariableDeclaration<'a>) {
        if !variables.kind.is_var() {
            variables.declarations.iter().for_each(|declarator| self.declare_pattern(&declarator.id, Slot::Own));
        }
    }

    pub fn push_statements(&mut self, statements: &[Statement<'a>]) {
        for declaration in statements.iter().filter_map(declaration_in) {
            if let Declaration::FunctionDeclaration(function) = declaration {
                let value = self.ordinary_function(function, &[]);
                let id = self.define(function.id.as_ref(), value);
                self.push(id);
            }
        }
        for statement in statements {
            let id = self.statement(statement);
            self.push_effect(id);
        }
    }

    pub fn define(&mut self, name: Option<&BindingIdentifier<'a>>, value: NodeId) -> NodeId {
        name.map_or(value, |name| {
            let target = self.variable(name.name.as_str());
            self.assign(target, value)
        })
    }

    fn block(&mut self, statements: &[Statement<'a>]) -> NodeId {
        let scope = self.scope();
        self.declare_block(statements);
        let id = self.sequence(|this| this.push_statements(statements));
        self.leave_scope(scope);
        id
    }

    fn statement(&mut self, statement: &Statement<'a>) -> NodeId {
        let scope = self.scope();
        let id = self.nested(|this| this.statement_within_depth(statement));
        self.leave_scope(scope);
        id
    }

    fn statement_within_depth(&mut self, statement: &Statement<'a>) -> NodeId {
        match statement {
            Statement::ExpressionStatement(statement) => self.expression(&statement.expression),
            Statement::BlockStatement(block) => self.block(&block.body),
            Statement::ReturnStatement(statement) => {
                let value = self.optional(statement.argument.as_ref());
                self.add(Node::Return(value))
            }
            Statement::BreakStatement(_) | Statement::ContinueStatement(_) => self.add(Node::Break),
            Statement::IfStatement(choice) => {
                let test = self.expression(&choice.test);
                let then = self.statement(&choice.consequent);
                let otherwise = choice.alternate.as_ref().map_or(UNKNOWN, |alternate| self.statement(alternate));
                self.add(Node::If { test, then, otherwise })
            }
            Statement::ForStatement(repeat) => self.sequence(|this| {
                let start = match &repeat.init {
                    Some(ForStatementInit::VariableDeclaration(variables)) => {
                        this.declare_lexical(variables);
                        this.variables(variables)
                    }
                    other => this.optional(other.as_ref().and_then(ForStatementInit::as_expression)),
                };
                this.push_effect(start);
                let id = this.repeat(repeat.test.as_ref(), repeat.update.as_ref(), &repeat.body);
                this.push(id);
            }),
            Statement::WhileStatement(repeat) => self.repeat(Some(&repeat.test), None, &repeat.body),
            Statement::DoWhileStatement(repeat) => self.repeat(Some(&repeat.test), None, &repeat.body),
            Statement::ForInStatement(each) => self.for_each(&each.left, &each.right, &each.body, Visited::Keys),
            Statement::ForOfStatement(each) => self.for_each(&each.left, &each.right, &each.body, Visited::Values),
            Statement::SwitchStatement(switch) => self.switch(switch),
            Statement::TryStatement(attempt) => self.attempt(attempt),
            Statement::LabeledStatement(labelled) => {
                let body = self.statement(&labelled.body);
                self.perhaps(body)
            }
            Statement::WithStatement(with) => self.statement(&with.body),
            Statement::ExportDefaultDeclaration(export) => {
                let value = match &export.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                        let value = self.ordinary_function(function, &[]);
                        self.define(function.id.as_ref(), value)
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                        let value = self.class(class);
                        self.define(class.id.as_ref(), value)
                    }
                    other => self.optional(other.as_expression()),
                };
                self.export("default", value)
            }
            other => match declaration_in(other) {
                Some(Declaration::VariableDeclaration(variables)) => self.variables(variables),
                Some(Declaration::ClassDeclaration(class)) => {
                    let value = self.class(class);
                    self.define(class.id.as_ref(), value)
                }
                _ => UNKNOWN,
            },
        }
    }

    fn variables(&mut self, variables: &VariableDeclaration<'a>) -> NodeId {
        self.sequence(|this| {
            for declarator in &variables.declarations {
                if let Some(init) = &declarator.init {
                    let target = this.pattern(&declarator.id);
                    let value = this.expression(init);
                    let id = this.assign(target, value);
                    this.push(id);
                }
            }
        })
    }

    fn repeat(
        &mut self,
        test: Option<&Expression<'a>>,
        update: Option<&Expression<'a>>,
        body: &Statement<'a>,
    ) -> NodeId {
        let test = self.optional(test);
        let update = self.optional(update);
        let body = self.statement(body);
        self.add(Node::Loop { test, update, body })
    }

    fn for_each(
        &mut self,
        left: &ForStatementLeft<'a>,
        over: &Expression<'a>,
        body: &Statement<'a>,
        visited: Visited,
    ) -> NodeId {
        let over = self.expression(over);
        let target = match loop_variables(left) {
            Some(variables) => {
                self.declare_lexical(variables);
                variables.declarations.first().map_or(UNKNOWN, |declarator| self.pattern(&declarator.id))
            }
            None => left.as_assignment_target().map_or(UNKNOWN, |target| self.target(target)),
        };
        let body = self.statement(body);
        self.add(Node::ForEach { target, over, body, visited })
    }

    fn switch(&mut self, switch: &SwitchStatement<'a>) -> NodeId {
        let on = self.expression(&switch.discriminant);
        switch.cases.iter().for_each(|case| self.declare_block(&case.consequent));
        // Compilers turn an async function into a switch whose cases run one after another.
        let is_state_machine = match self.node(on) {
            Node::Assign { .. } => true,
            Node::Member { name, .. } => matches!(self.summary.text(name), "label" | "n" | "next"),
            _ => false,
        };
        let cases = self.list(|this| {
            for case in &switch.cases {
                let test = this.optional(case.test.as_ref());
                let body = this.sequence(|this| this.push_statements(&case.consequent));
                if is_state_machine {
                    let step = this.perhaps(body);
                    this.push(step);
                } else {
                    this.push(test);
                    this.push(body);
                }
            }
        });
        self.add(if is_state_machine { Node::Sequence(cases) } else { Node::Switch { on, cases } })
    }

    fn attempt(&mut self, attempt: &TryStatement<'a>) -> NodeId {
        let then = self.block(&attempt.block.body);
        let finish = attempt.finalizer.as_ref().map_or(UNKNOWN, |block| self.block(&block.body));
        let otherwise = attempt.handler.as_ref().map_or(UNKNOWN, |handler| {
            handler.param.iter().for_each(|parameter| self.declare_pattern(&parameter.pattern, Slot::Own));
            self.block(&handler.body.body)
        });
        let either = self.add(Node::If { test: UNKNOWN, then, otherwise });
        self.sequence(|this| [either, finish].into_iter().for_each(|id| this.push_effect(id)))
    }
}

fn declaration_in<'s, 'a>(statement: &'s Statement<'a>) -> Option<&'s Declaration<'a>> {
    match statement {
        Statement::ExportDeclaration(export) => Some(&export.declaration),
        other => other.as_declaration(),
    }
}

fn loop_variables<'s, 'a>(left: &'s ForStatementLeft<'a>) -> Option<&'s VariableDeclaration<'a>> {
    match left {
        ForStatementLeft::VariableDeclaration(variables) => Some(variables),
        _ => None,
    }
}
