//! What the functions in the table of helpers do with values.

use base64::Engine;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::machine::Machine;
use super::stack::Call;
use super::value::{Role, Value, argument};
use crate::knowledge::helpers::{self, Helper, Holds, Row};
use crate::knowledge::libraries;
use crate::shape;

/// Characters that `encodeURIComponent` leaves alone, and the mark of an unknown part.
const ENCODED: &percent_encoding::AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(shape::HOLE as u8);

impl<'a> Machine<'a> {
    /// The value of a call that is known by its name. `function` is what the page has under that name.
    pub fn helper_call(&mut self, function: Value<'a>, call: Call<'a, '_>) -> Option<Value<'a>> {
        let holds = |row: &&Row| match row.holds {
            Holds::IfUndefined => !function.is_known(),
            Holds::Always => true,
            Holds::WithSeveralArguments => !function.is_known() || call.arguments.len() > 1,
        };
        helpers::rows(call.owner, call.name).filter(holds).find_map(|row| self.help(row.helper, call))
    }

    /// `None` if the arguments are not those of this helper.
    fn help(&mut self, helper: Helper, call: Call<'a, '_>) -> Option<Value<'a>> {
        let first = call.argument(0);
        let second = call.argument(1);
        let count = call.arguments.len();
        Some(match helper {
            Helper::Amd => self.amd_call(call),
            Helper::Url if call.is_new => self.resolve_address(first, call.arguments.get(1).copied()),
            Helper::Query => self.query(first),
            Helper::QueryText(mark) => {
                let query = self.query(first);
                self.concatenate(&[self.plain(mark), query])
            }
            Helper::Encode => self.map_texts(first, |text| Some(utf8_percent_encode(text, ENCODED).to_string())),
            Helper::Decode => self.map_texts(first, |text| Some(percent_decode_str(text).decode_utf8_lossy().into())),
            Helper::DecodeBase64 => self.map_texts(first, |text| {
                String::from_utf8(base64::engine::general_purpose::STANDARD.decode(text).ok()?).ok()
            }),
            Helper::Promise if call.is_new => {
                let resolver = Value::Object(self.heap.create(Role::Resolver));
                self.invoke_any(first, Value::Unknown, &[resolver]);
                self.any_entry(resolver)
            }
            Helper::List if count == 1 && first.object().is_some() => first,
            Helper::List => self.heap.array(call.arguments.iter().copied().filter(|item| item.number().is_none())),
            Helper::EmptyTable if call.is_new && count == 0 => Value::Object(self.heap.create(Role::Plain)),
            Helper::TableOfPairs if self.heap.has_lead(first) => self.object_of_pairs(first)?,
            Helper::Same => first,
            // The text of an answer is not followed through a request's callbacks.
            Helper::Parse if !first.is_known() => self.linkage.files.state(self.now.file).last_config,
            Helper::Stringify if !self.heap.has_lead(first) => Value::Unknown,
            Helper::Parse | Helper::Stringify => first.object().map_or(Value::Unknown, Value::Object),
            Helper::State => self.heap.array([first]),
            Helper::Computed => self.invoke_any(first, Value::Unknown, &[]),
            Helper::Element => {
                if self.heap.has_lead(second) {
                    self.invoke_any(first, Value::Unknown, &[second]);
                }
                Value::Unknown
            }
            Helper::Client if self.heap.has_lead(self.heap.own(first.object()?, "baseURL")) => first,
            Helper::Template if first.texts().any(|text| text.is_lead) => {
                self.fill_template(first, call.arguments.get(1..)?)
            }
            Helper::Resource if call.is_new => first.object().map_or(first, |id| self.heap.own(id, "url")),
            Helper::ElementById => self.element_by_id(first)?,
            Helper::FieldValue if count == 0 => self.heap.own(call.this.object()?, "value"),
            Helper::Attribute if count == 1 => self.data_attribute(first.whole_text()?),
            Helper::Subclass if is_library_class(call.this) => call.this,
            Helper::Inherit => {
                let object = self.heap.create(Role::Plain);
                self.heap[object].prototype = first.object();
                Value::Object(object)
            }
            Helper::Keys | Helper::Values | Helper::Entries => self.listing(helper, first),
            Helper::DefineProperty => self.define_property(first, second, call.argument(2)),
            Helper::Each(order) if self.is_function(second) => self.map(first, second, call.argument(2), order),
            Helper::Bind if count == 2 => self.bound(self.closure_of(first.object()?)?.0, second),
            Helper::Hitch if count == 2 => self.bound(self.closure_of(second.object()?)?.0, first),
            Helper::SetOptions if count == 2 => self.set_options(first, second),
            Helper::Merge => {
                let mut objects = call.arguments.iter().filter(|value| value.objects().next().is_some());
                let target = objects.next()?.objects().next()?;
                objects.for_each(|source| self.copy_properties(target, *source));
                Value::Object(target)
            }
            Helper::Class => {
                let mut objects = call.arguments.iter().filter(|value| value.objects().next().is_some());
                let first = objects.next()?.objects().next()?;
                Value::Object(objects.next_back().and_then(|last| last.object()).unwrap_or(first))
            }
            _ => return None,
        })
    }

    fn listing(&mut self, helper: Helper, object: Value<'a>) -> Value<'a> {
        let entries = self.entries(object).into_iter().map(|(key, value)| match helper {
            Helper::Keys => key,
            Helper::Values => value,
            _ => self.heap.array([key, value]),
        });
        let entries: Vec<_> = entries.collect();
        self.heap.array(entries)
    }

    fn set_options(&mut self, object: Value<'a>, given: Value<'a>) -> Value<'a> {
        let options = self.heap.create(Role::Plain);
        let defaults = self.member(object, "options");
        self.copy_properties(options, defaults);
        self.copy_properties(options, given);
        self.set_member(object, "options", Value::Object(options));
        Value::Object(options)
    }

    fn object_of_pairs(&mut self, pairs: Value<'a>) -> Option<Value<'a>> {
        pairs.object().filter(|id| matches!(self.heap[*id].role, Role::Array))?;
        let object = Value::Object(self.heap.create(Role::Plain));
        for pair in self.items(pairs) {
            let pair = self.items(pair);
            self.set_element(object, argument(&pair, 0), argument(&pair, 1));
        }
        Some(object)
    }
}

fn is_library_class(value: Value) -> bool {
    let Value::Foreign(class) = value else { return false };
    class.owner.is_some_and(|owner| libraries::kind_of_call(owner.name, class.name).is_some())
}
