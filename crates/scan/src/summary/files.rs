//! Whole files: scripts, JSON, and the imports and exports of modules.

use oxc_ast::ast::*;
use oxc_parser::{ParseOptions, Parser};

use super::builder::{Builder, Slot};
use super::tree::{Node, NodeId};

impl<'a> Builder<'a> {
    fn parser(&self, source: &'a str, source_type: SourceType) -> Parser<'a> {
        let options =
            ParseOptions { allow_return_outside_function: true, preserve_parens: false, ..ParseOptions::default() };
        Parser::new(self.allocator, source, source_type).with_options(options)
    }

    pub fn parse(&self, source: &'a str) -> Option<Program<'a>> {
        let parsed = self.parser(source, SourceType::unambiguous()).parse();
        (!parsed.panicked).then_some(parsed.program)
    }

    /// JSON and JSON5 are JavaScript expressions.
    pub fn parse_data(&self, source: &'a str) -> Option<Expression<'a>> {
        let data = self.parser(source, SourceType::cjs()).parse_expression().ok()?;
        let end = match &data {
            Expression::ObjectExpression(object) => object.span.end,
            Expression::ArrayExpression(array) => array.span.end,
            _ => return None,
        };
        source.get(end as usize..)?.trim().is_empty().then_some(data)
    }

    pub fn json(&mut self, source: &'a str) -> bool {
        let Some(data) = source.trim_end().ends_with(['}', ']']).then_some(source).filter(|s| opens_data(s)) else {
            return false;
        };
        let Some(data) = self.parse_data(data) else { return false };
        self.summary.is_config = true;
        self.main(|this| {
            let value = this.expression(&data);
            this.add(Node::Return(value))
        });
        true
    }

    pub fn script(&mut self, source: &'a str) -> bool {
        let Some(program) = self.parse(source) else { return false };
        self.summary.is_module = program.body.iter().any(Statement::is_module_declaration);
        self.main(|this| {
            this.sequence(|this| {
                // What a classic script declares is global, so its names stay unbound.
                if this.summary.is_module {
                    this.declare_variables(&program.body);
                    this.declare_block(&program.body);
                }
                program.body.iter().for_each(|statement| this.push_imports(statement));
                this.push_statements(&program.body);
                program.body.iter().for_each(|statement| this.push_exports(statement));
            })
        });
        true
    }

    fn import(&mut self, source: &StringLiteral<'a>) -> NodeId {
        let atom = self.atom(source.value.as_str());
        self.summary.imports.push(atom);
        let specifier = self.add(Node::Text { atom, at: source.span.start });
        self.add(Node::Import(specifier))
    }

    pub fn export(&mut self, name: &'a str, value: NodeId) -> NodeId {
        let exports = self.add(Node::Exports);
        let target = self.member(exports, name);
        self.assign(target, value)
    }

    fn push_imports(&mut self, statement: &Statement<'a>) {
        let Statement::ImportDeclaration(import) = statement else { return };
        let module = self.import(&import.source);
        self.push(module);
        for specifier in import.specifiers.iter().flatten() {
            let value = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.member(module, named.imported.name().as_str())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => self.member(module, "default"),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module,
            };
            self.declare(specifier.local().name.as_str(), Slot::Shared);
            let id = self.define(Some(specifier.local()), value);
            self.push(id);
        }
    }

    fn push_exports(&mut self, statement: &Statement<'a>) {
        let mut exported: Vec<(&'a str, NodeId)> = Vec::new();
        match statement {
            Statement::ExportDeclaration(export) => {
                let names = match &export.declaration {
                    Declaration::VariableDeclaration(variables) => {
                        variables.declarations.iter().flat_map(|one| one.id.get_binding_identifiers()).collect()
                    }
                    other => Vec::from_iter(other.id()),
                };
                exported.extend(names.iter().map(|id| (id.name.as_str(), self.variable(id.name.as_str()))));
            }
            Statement::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    exported.push((specifier.exported.name().as_str(), self.variable(specifier.local.name().as_str())));
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let module = self.import(&export.source);
                for specifier in &export.specifiers {
                    let value = self.member(module, specifier.local.name().as_str());
                    exported.push((specifier.exported.name().as_str(), value));
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let name = export.exported.as_ref().map_or("__proto__", |name| name.name().as_str());
                exported.push((name, self.import(&export.source)));
            }
            _ => {}
        }
        for (name, value) in exported {
            let id = self.export(name, value);
            self.push(id);
        }
    }
}

/// Whether a bracket comes first, perhaps after comments.
fn opens_data(source: &str) -> bool {
    let mut rest = source.trim_start();
    loop {
        let end = match rest.as_bytes() {
            [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return rest.starts_with(['{', '[']),
        };
        rest = rest.split_once(end).map_or("", |(_, after)| after.trim_start());
    }
}
