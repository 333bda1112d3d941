mod land_cover;
mod profiles;
mod text;

/// Pieces that have upset one analysis or another, joined at random.
fn odd_text(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 32] = [
        " ",
        " ",
        ". ",
        "\n",
        "_",
        "-",
        "(",
        ")",
        "*",
        "’",
        "《",
        "€",
        "\u{AD}",
        "\u{301}",
        "\u{200C}",
        "\0",
        "ß",
        "İ",
        "ﬁ",
        "the",
        "goal",
        "Goals",
        "Forest",
        "landCover",
        "2018",
        "Waldfläche",
        "лес",
        "森林",
        "图",
        "جنگل",
        "bread",
        "flour",
    ];
    (0..random.usize(0..40)).map(|_| PIECES[random.usize(0..PIECES.len())]).collect()
}
