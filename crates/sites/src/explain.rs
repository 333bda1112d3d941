//! Why a page or a site has its categories, and why not others.

use std::collections::HashMap;

use serde::Serialize;
use store::sites::Page;
use topics::{Classifier, Explanation};

use crate::judge::{Count, Judge};
use crate::tree::Tree;
use crate::{Error, Host, PageView, Result, SiteView, Sites, Version, claims, lookup, profiles, sources, text};

const TERMS_FOR: usize = 15;
const TERMS_AGAINST: usize = 8;
/// A site's terms are taken from this many of the pages that count for a category.
const PAGES_SAMPLED: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct SiteExplanation {
    pub site: SiteView,
    /// The subdomain that was asked for, if it is no site of its own.
    pub covers: Option<String>,
    /// The categories that it would have with the verdict that waits for review.
    #[serde(skip)]
    pub to_approve: Vec<String>,
    /// The categories that lists and profiles give it, which filters get if an editor's decision is taken back.
    #[serde(skip)]
    pub without_editor: Vec<String>,
    /// Each category that a page belongs to or comes near, the one with most pages first.
    pub evidence: Vec<CategoryEvidence>,
    pub pages: Vec<PageView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CategoryEvidence {
    pub category: String,
    /// The pages that belong to it.
    pub pages: usize,
    /// The pages that belong nowhere but come near it. Each counts half.
    pub near: usize,
    pub needed: usize,
    /// Whether the profiles give it to the site. An editor may have decided otherwise.
    pub enough: bool,
    pub terms: Vec<TermWeight>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TermWeight {
    pub term: String,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PageExplanation {
    pub page: PageView,
    #[serde(flatten)]
    pub analysis: Analysis,
}

/// What one profile makes of a text.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The one explained; `None` if no profile finds anything in the text.
    pub category: Option<String>,
    pub score: f64,
    pub threshold: f64,
    pub belongs: bool,
    /// The strongest for the category, down to the strongest against it.
    pub terms: Vec<TermWeight>,
    /// The whole text, cut where those terms start and end.
    pub text: Vec<Mark>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mark {
    pub text: String,
    /// Of the term that stands here; 0 between terms.
    pub weight: f64,
}

impl Analysis {
    pub(crate) fn of(explanation: &Explanation, text: &str) -> Self {
        let mut parts: Vec<_> = explanation.parts_for().take(TERMS_FOR).collect();
        parts.extend(explanation.parts_against().take(TERMS_AGAINST));
        parts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Self {
            category: Some(explanation.profile.clone()).filter(|name| !name.is_empty()),
            score: explanation.score,
            threshold: explanation.threshold,
            belongs: explanation.belongs,
            terms: parts.iter().map(|part| TermWeight { term: part.term.clone(), weight: part.weight }).collect(),
            text: mark(text, &parts),
        }
    }
}

impl Sites {
    pub fn explain_site(&self, name: &str) -> Result<SiteExplanation> {
        let judge = self.judge()?;
        let (tree, site, stored) = self.read(|db| {
            let site = lookup::site(db, name)?;
            Ok((Tree::load(db)?, site.clone(), db.pages_of(site.id)?))
        })?;
        let pages = self.scored(&judge, stored)?;
        let mut evidence = Vec::new();
        for (at, category) in judge.categories.iter().enumerate() {
            let count = Count::of(category, &pages);
            if count.pages + count.near > 0 {
                evidence.push(CategoryEvidence {
                    category: category.name.clone(),
                    pages: count.pages,
                    near: count.near,
                    needed: count.needed,
                    enough: count.is_enough(),
                    terms: self.common_terms(&judge, at, &pages)?,
                });
            }
        }
        evidence.sort_by_key(|it| std::cmp::Reverse((it.pages, it.near)));
        let pages = pages.into_iter().map(|page| PageView::of(page, &site.host, &tree)).collect();
        let covers = Host::of_typed(name).ok().map(|host| host.to_string()).filter(|host| *host != site.host);
        let to_approve = tree.names(self.store.read(|db| crate::review::to_approve(db, site.id))?);
        let without_editor = tree.names(claims::without_editor(self.store.read(|db| db.claims_of(site.id))?));
        let site = self.read(|db| sources::explained(db, &tree, site.clone()))?;
        Ok(SiteExplanation { site, covers, to_approve, without_editor, evidence, pages })
    }

    /// For one category, or with an empty name the page's best.
    pub fn explain_page(&self, id: i64, category: &str, version: Version) -> Result<PageExplanation> {
        let judge = self.judge()?;
        let (tree, page, host, text) = self.read(|db| {
            let page = lookup::page(db, id)?;
            let host = db.site(page.site)?.map(|site| site.host).unwrap_or_default();
            Ok((Tree::load(db)?, page, host, text::expand(&db.compressed_text(id)?)?))
        })?;
        let category = match category.trim() {
            "" => judge.classifier.ranking(&judge.classifier.scores(&text)).first().map(|at| &judge.categories[*at]),
            name => Some(tree.named(name)?),
        };
        let explanation = match category {
            None => Explanation::default(),
            Some(category) if version == Version::Draft => {
                Classifier::new(vec![self.read(|db| profiles::editable(db, &category.name))?]).explain(0, &text)
            }
            Some(category) => {
                let unpublished =
                    || Error::NotFound(format!("{:?} has no published profile; train one", category.name));
                let at = judge.categories.iter().position(|it| it.id == category.id).ok_or_else(unpublished)?;
                judge.classifier.explain(at, &text)
            }
        };
        let category = category.map(|category| category.name.clone());
        let analysis = Analysis { category, ..Analysis::of(&explanation, &text) };
        Ok(PageExplanation { page: PageView::of(page, &host, &tree), analysis })
    }

    /// The strongest terms of the pages that count for a category, by their mean weight.
    fn common_terms(&self, judge: &Judge, profile: usize, pages: &[Page]) -> Result<Vec<TermWeight>> {
        let belongs = |page: &&Page| page.margins.iter().any(|(id, _)| *id == judge.categories[profile].id);
        let sample: Vec<&Page> = pages.iter().filter(belongs).take(PAGES_SAMPLED).collect();
        let mut weights = HashMap::<String, f64>::new();
        for page in &sample {
            let text = text::expand(&self.store.read(|db| db.compressed_text(page.id))?)?;
            for part in judge.classifier.explain(profile, &text).parts_for() {
                *weights.entry(part.term.clone()).or_default() += part.weight / sample.len() as f64;
            }
        }
        let mut terms: Vec<_> = weights.into_iter().map(|(term, weight)| TermWeight { term, weight }).collect();
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| a.term.cmp(&b.term)));
        terms.truncate(TERMS_FOR);
        Ok(terms)
    }
}

fn mark(text: &str, parts: &[&topics::Part]) -> Vec<Mark> {
    let mut spans: Vec<_> = parts.iter().flat_map(|part| part.spans.iter().map(|span| (span, part.weight))).collect();
    // Where a word and a phrase start together, the phrase is marked.
    spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
    let mut marks = Vec::new();
    let mut done = 0;
    let mut cut = |end: usize, weight: f64| {
        if let Some(piece) = text.get(done..end).filter(|piece| !piece.is_empty()) {
            marks.push(Mark { text: piece.into(), weight });
            done = end;
        }
    };
    for (span, weight) in spans {
        cut(span.start, 0.0);
        cut(span.end, weight);
    }
    cut(text.len(), 0.0);
    marks
}
