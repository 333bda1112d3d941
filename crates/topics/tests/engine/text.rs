use topics::{Form, guess_language, index_terms, key_terms, query_words};

fn is_found(query: &str, text: &str) -> bool {
    let mut terms = Vec::new();
    index_terms(text, None, |term| terms.push((term.text.to_owned(), term.languages)));
    let is_filed =
        |form: &Form| terms.iter().any(|(text, languages)| *text == form.text && languages.overlaps(form.languages));
    query_words(query).iter().all(|word| word.forms.iter().any(is_filed))
}

#[test]
fn a_word_is_found_under_its_other_spellings_and_forms() {
    for (query, text) in [
        ("FORETS", "Les forêts de la région"),
        ("strasse", "Die Straße"),
        ("wetland", "Wetlands of the coast"),
        ("леса", "Карта лесов России"),
        ("озеро", "Озёра Карелии"),
        ("humedal", "Los humedales de la costa"),
        ("土地覆盖", "全球土地覆盖数据"),
        ("کاربری اراضی", "نقشه كاربري اراضي"),
        ("۱۳۹۸", "1398"),
        ("nutzung", "Karte der Flächennutzung"),
        ("land cover 2018", "CLC2018_landCover_v2"),
        ("geoserver", "GeoServer"),
    ] {
        assert!(is_found(query, text), "{query} in {text}");
    }
}

#[test]
fn a_word_is_not_found_inside_an_unrelated_one() {
    for (query, text) in
        [("land", "The island"), ("ice", "A service"), ("meter", "The met office"), ("覆盖", "覆 and 盖")]
    {
        assert!(!is_found(query, text), "{query} in {text}");
    }
}

#[test]
fn the_language_is_guessed_from_a_title() {
    for (text, language) in [
        ("Karte der Böden und Gewässer", Some("de")),
        ("Occupation du sol et des forêts", Some("fr")),
        ("Карта лесов", Some("ru")),
        ("土地利用", Some("zh")),
        ("2018 v2", None),
    ] {
        assert_eq!(guess_language(text), language, "{text}");
    }
}

#[test]
fn key_terms_are_the_recurring_words_and_phrases() {
    let text = "Land cover of the delta. The land cover maps show how the mangroves shrink. Mangroves matter.";
    assert_eq!(key_terms(text, 2), ["land cover", "mangroves"]);
}

#[test]
fn the_terms_of_any_text_point_into_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text = crate::odd_text(&mut random);
        index_terms(&text, None, |term| assert!(text.get(term.span).is_some_and(|it| !it.is_empty()), "{text:?}"));
        assert!(query_words(&text).iter().all(|word| text.get(word.span.clone()).is_some()), "{text:?}");
        assert!(key_terms(&text, 5).len() <= 5);
    }
}
