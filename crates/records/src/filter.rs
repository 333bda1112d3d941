//! Constraints in OGC Filter Encoding 1.1.

use ogc::Relation;
use ogc::xml::Element;

use crate::condition::{COMPARISONS, Condition, MAX_PARTS, Property, Wildcards, too_many_parts};

pub const SPATIAL_OPERATORS: [&str; 5] = ["BBOX", "Intersects", "Contains", "Within", "Disjoint"];

pub fn read(filter: Element<'_>) -> Result<Condition, String> {
    read_part(filter, &mut 0)
}

fn read_part(element: Element<'_>, parts_read: &mut usize) -> Result<Condition, String> {
    *parts_read += 1;
    if *parts_read > MAX_PARTS {
        return Err(too_many_parts());
    }
    let name = element.name();
    let mut parts = || element.children().map(|child| read_part(child, parts_read)).collect::<Result<Vec<_>, _>>();
    let property = || Property::named(&element.text_of(&["PropertyName"]).unwrap_or_default());
    let literal = |holder: Option<Element<'_>>| {
        let literal = holder.and_then(|it| it.child("Literal")).ok_or_else(|| format!("{name} needs a Literal"))?;
        Ok::<_, String>(literal.text().unwrap_or_default())
    };
    let compare = |comparison: &str, holder: Option<Element<'_>>| {
        let found = COMPARISONS.iter().find(|(own, ..)| *own == comparison);
        let (.., orders) = found.ok_or_else(|| format!("there is no operator {name}; the capabilities list them"))?;
        Condition::compare(property()?, orders, &literal(holder)?)
    };
    match name {
        "Filter" | "And" => parts().map(Condition::All),
        "Or" => parts().map(Condition::Any),
        "Not" => Ok(Condition::Not(Condition::All(parts()?).into())),
        "BBOX" | "Intersects" => area(element, Relation::Intersects),
        "Contains" => area(element, Relation::Contains),
        "Within" => area(element, Relation::Within),
        "Disjoint" => Ok(Condition::Not(area(element, Relation::Intersects)?.into())),
        "PropertyIsNull" => property().map(Condition::IsNull),
        "PropertyIsBetween" => Ok(Condition::All(vec![
            compare("GreaterThanOrEqualTo", element.child("LowerBoundary"))?,
            compare("LessThanOrEqualTo", element.child("UpperBoundary"))?,
        ])),
        "PropertyIsLike" => {
            let sign =
                |name: &str, usual: char| element.attribute(name).and_then(|it| it.chars().next()).unwrap_or(usual);
            let Wildcards { many, one, escape } = Wildcards::SQL;
            let signs = Wildcards {
                many: sign("wildCard", many),
                one: sign("singleChar", one),
                escape: sign("escapeChar", escape),
            };
            Condition::like(property()?, &literal(Some(element))?, &signs)
        }
        _ => compare(name.trim_start_matches("PropertyIs"), Some(element)),
    }
}

fn area(operator: Element<'_>, relation: Relation) -> Result<Condition, String> {
    let envelope = operator.child("Envelope").or_else(|| operator.child("Box"));
    let envelope = envelope.ok_or_else(|| format!("{} needs a gml:Envelope", operator.name()))?;
    let numbers =
        envelope.children().flat_map(|corner| corner.raw_text().split(|c: char| c == ',' || c.is_whitespace()));
    let corners: Vec<f64> =
        numbers.filter(|it| !it.is_empty()).map(|number| number.parse().unwrap_or(f64::NAN)).collect();
    Condition::area(&corners, envelope.attribute("srsName").as_deref(), relation)
}
