use topics::{Classifier, Example, Profile, TrainError, train};

fn examples(rows: &[(&str, &str)]) -> Vec<Example> {
    rows.iter().map(|&(category, text)| Example::new(text, category)).collect()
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
    let example = |turn: u8| Example::new(format!("{} item {turn}", word(turn % 20)), word(turn % 20));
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

#[test]
fn a_typed_term_does_not_match_its_look_alikes_in_another_language() {
    let gambling = typed(&[("bet", 1.0), ("wager", 1.0), ("wette", 1.0)], &[]);
    for text in ["Wir beten für die Kranken", "Der Wagen steht vor dem Haus", "Das Wetter ist nicht gut"] {
        assert_eq!(gambling.scores(text), [0.0], "{text}");
    }
    for text in ["Die Wetten auf das Spiel", "They are betting on the race", "Deine Bets für das Spiel"] {
        assert_eq!(gambling.scores(text), [1.0], "{text}");
    }
}

#[test]
fn a_long_page_needs_more_than_a_mention_and_a_description_does_not() {
    let gambling = typed(&[("casino", 1.0), ("roulette", 1.0), ("jackpot", 1.0)], &[]);
    let filler = "The town has a long history and many old houses. ".repeat(40);
    let mention = format!("{filler} Its casino closed years ago.");
    assert!(gambling.scores(&mention)[0] < 1.0);
    assert!(gambling.scores(&(filler + &"Play roulette in our casino for the jackpot. ".repeat(3)))[0] > 1.0);
    assert_eq!(Classifier::for_labels(gambling.profiles().to_vec()).scores(&mention), [1.0]);
}

#[test]
fn a_counter_example_counts_against_its_own_category_alone() {
    let text = "The goal of this match is a football shaped cake";
    let mut rows = sport_and_food();
    let score = |rows: &[Example]| Classifier::new(train(rows, &[]).unwrap()).scores(text)[1];
    let before = score(&rows);
    rows.push(Example { against: true, ..Example::new(text, "sport") });
    assert!(score(&rows) < before);
    let counted = |profile: Profile| profile.report.unwrap().counterexamples;
    assert_eq!(train(&rows, &[]).unwrap().into_iter().map(counted).collect::<Vec<_>>(), [4, 5]);
}

#[test]
fn a_training_vouches_for_its_languages_and_until_the_next_edit() {
    let rows = (0..40).flat_map(|turn| {
        let sport = Example::new(format!("The goal of the football match, part {turn}"), "sport");
        [sport, Example::new(format!("The bread and the cake, part {turn}"), "food")]
    });
    let mut sport = train(&rows.collect::<Vec<_>>(), &[]).unwrap().remove(1);
    assert_eq!(sport.languages(), ["en"]);
    assert!(!sport.knows_language_of("Das ist ein Spiel, das wir nicht mit dem Ball und auch nicht auf Rasen spielen"));
    assert_eq!(sport.measured_precision_at(sport.threshold), Some(1.0));
    sport.ban("goal").unwrap();
    assert_eq!(sport.measured_precision_at(sport.threshold), None);
    sport.forget("goal");
    sport.set_threshold(Some(-50.0)).unwrap();
    assert_eq!(sport.figures().map(|it| (it.precision, it.recall)), Some((0.5, 1.0)));
    assert_eq!(sport.measured_precision_at(sport.threshold), None);
}
