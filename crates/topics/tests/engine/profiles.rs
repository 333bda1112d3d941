use topics::{Classifier, Example, Profile, TrainError, train};

fn examples(rows: &[(&str, &str)]) -> Vec<Example> {
    rows.iter().map(|&(category, text)| Example { text: text.into(), category: category.into() }).collect()
}

fn sport_and_food() -> Vec<Example> {
    examples(&[
        ("sport", "A late goal wins the football match"),
        ("sport", "The coach praises his goal keeper after the match"),
        ("sport", "Football fans cheer the goal «live»"),
        ("sport", "Two goals decide the football final «live»"),
        ("food", "Bake the bread with rye flour"),
        ("food", "A recipe for bread and butter, 3 €"),
        ("food", "Sift the flour for this cake recipe"),
        ("food", "Fresh bread and cake for 2 €"),
    ])
}

fn typed(terms: &[(&str, f64)], banned: &[&str]) -> Classifier {
    let mut profile = Profile::new("typed");
    terms.iter().for_each(|(term, weight)| assert_eq!(profile.set_weight(term, *weight), Ok(())));
    banned.iter().for_each(|term| assert_eq!(profile.ban(term), Ok(())));
    Classifier::new(vec![profile])
}

#[test]
fn a_typed_term_matches_its_inflections_and_wildcards() {
    let floods = typed(&[("flood", 1.0), ("hochwasser*", 2.0), ("наводнение", 4.0)], &[]);
    for (text, score) in [("Flooded roads", 1.0), ("Hochwassergefahr", 2.0), ("Зоны наводнений", 4.0), ("Floor", 0.0)]
    {
        assert_eq!(floods.scores(text), [score], "{text}");
    }
}

#[test]
fn a_banned_phrase_silences_its_words_there_and_nowhere_else() {
    let cover = typed(&[("cover", 1.0)], &["cloud cover"]);
    assert_eq!(cover.scores("Cloud cover"), [0.0]);
    assert_eq!(cover.scores("Cloud cover and snow cover"), [1.0]);
}

#[test]
fn what_was_learned_carries_over_to_compounds() {
    let classifier = Classifier::new(train(&sport_and_food(), &[]).unwrap());
    for (text, category) in [("Footballers", "sport"), ("Gingerbread", "food")] {
        assert_eq!(classifier.profiles()[classifier.ranking(&classifier.scores(text))[0]].name, category);
    }
}

#[test]
fn a_text_with_no_known_term_passes_no_threshold() {
    let classifier = Classifier::new(train(&sport_and_food(), &[]).unwrap());
    assert!(classifier.ranking(&classifier.scores("Quantum physics")).is_empty());
}

#[test]
fn more_categories_than_are_fitted_side_by_side_each_get_their_own_terms() {
    let word = |number: u8| char::from(b'a' + number).to_string().repeat(6);
    let example = |turn: u8| Example { text: format!("{} item {turn}", word(turn % 20)), category: word(turn % 20) };
    for profile in train(&(0..80).map(example).collect::<Vec<_>>(), &[]).unwrap() {
        assert_eq!(profile.strongest(1)[0].0, profile.name);
    }
}

#[test]
fn a_word_is_shown_once_whatever_stems_it_has() {
    let mut rows = sport_and_food();
    rows.extend(examples(&[
        ("food", "The restaurants of the town"),
        ("food", "Les restaurants de la ville et du port"),
    ]));
    let shown = train(&rows, &[]).unwrap()[0].strongest(500);
    assert_eq!(shown.iter().filter(|(term, _)| term == "restaurants").count(), 1);
}

#[test]
fn spellings_of_a_category_are_one_category() {
    let rows = examples(&[("Café", "espresso"), (" cafe\u{301}", "latte"), ("NONE", "brick"), ("none", "stone")]);
    assert_eq!(train(&rows, &[]).unwrap().into_iter().map(|it| it.name).collect::<Vec<_>>(), ["Café"]);
}

#[test]
fn repeats_and_blank_texts_are_no_examples() {
    let rows = examples(&[("a", "same"), ("a", "same"), ("a", " - "), ("b", "one"), ("b", "two")]);
    assert_eq!(train(&rows, &[]), Err(TrainError::TooFewExamples { category: "a".into(), count: 1 }));
}

#[test]
fn the_parts_of_any_explanation_add_up_to_its_score() {
    let mut profiles = train(&sport_and_food(), &[]).unwrap();
    profiles[1].set_weight("goal", 3.0).unwrap();
    profiles[1].set_weight("forest flour", -2.0).unwrap();
    profiles[1].ban("bread").unwrap();
    profiles[1].ban("the").unwrap();
    profiles.extend(Profile::built_in("land-cover"));
    let classifier = Classifier::new(profiles);
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let text = crate::odd_text(&mut random);
        for (profile, score) in classifier.scores(&text).into_iter().enumerate() {
            let parts = classifier.explain(profile, &text).parts;
            assert!((parts.iter().map(|part| part.weight).sum::<f64>() - score).abs() < 1e-4, "{text:?}");
            assert!(parts.iter().flat_map(|part| &part.spans).all(|span| text.get(span.clone()).is_some()), "{text:?}");
        }
    }
}
