//! Categories, sites, lists in and out, the audit log and the usage report.

use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::{Value, json};

use crate::support::*;

pub fn import(deepsonde: &Deepsonde, rows: &str) -> Value {
    deepsonde.write("list.csv", format!("site,category\n{rows}"));
    deepsonde.json(&["sites", "import", "list.csv"]).remove(0)
}

pub fn hosts(deepsonde: &Deepsonde, arguments: &[&str]) -> Vec<String> {
    texts(&deepsonde.json(&[&["sites", "list"], arguments].concat()), "host")
}

pub fn site(deepsonde: &Deepsonde, name: &str) -> Value {
    deepsonde.json(&["sites", "show", name]).remove(0)["site"].take()
}

pub fn export(deepsonde: &Deepsonde, format: &str, category: &str) -> String {
    deepsonde.ok(&["sites", "export", "--format", format, "--category", category]).stdout
}

#[test]
fn exports_hold_valid_names_and_nothing_that_a_broader_entry_covers() {
    let deepsonde = Deepsonde::new();
    let rows = "x.deep.games.test,games\nHTTP://WWW.Games.test:8080/,games\nигры.test,Games\n192.0.2.7,games\n\
                ann.github.io,games\ngithub.io,games\n8.0.0.0.10.rpz-ip,games\nbad name.test,games\n\
                video.test/channel/games,games\nnews.test,news\n";
    let imported = import(&deepsonde, rows);
    assert_eq!((&imported["added"], &imported["skipped"]), (&json!(6), &json!(4)));
    assert!(imported["reasons"][0].as_str().unwrap().contains("github.io is a public suffix"));

    assert_eq!(export(&deepsonde, "squid", "games"), "192.0.2.7\n.ann.github.io\n.games.test\n.xn--c1ajz8b.test\n");
    let zone = export(&deepsonde, "rpz", "games");
    assert!(zone.starts_with("$TTL") && zone.contains("\ngames.test CNAME .\n*.games.test CNAME .\n"), "{zone}");
    assert!(!zone.contains("deep") && !zone.contains("192."), "{zone}");
    let file = export(&deepsonde, "hosts", "games");
    for line in ["0.0.0.0 games.test", ":: games.test", "0.0.0.0 www.games.test", "0.0.0.0 x.deep.games.test"] {
        assert!(file.lines().any(|own| own == line), "{line} is not in {file}");
    }
    deepsonde.fails(&["sites", "export", "--format", "squid", "--category", "gamez"], 1, "there is no category");
    deepsonde.fails(&["sites", "export", "--format", "squid"], 2, "--category");
}

#[test]
fn an_export_takes_the_place_of_the_old_file_and_keeps_its_owner_and_permissions() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "games.test,games\n");
    let path = deepsonde.write("games.txt", ".old.test\n");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o640)).unwrap();
    if path.metadata().unwrap().uid() == 0 {
        std::os::unix::fs::chown(&path, Some(12), Some(13)).unwrap();
    }
    let owner = || path.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let (reader, old_owner) = (std::fs::File::open(&path).unwrap(), owner());
    deepsonde.ok(&["sites", "export", "--format", "squid", "--category", "games", "--output", "games.txt"]);
    assert_eq!(std::io::read_to_string(reader).unwrap(), ".old.test\n");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), ".games.test\n");
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(owner(), old_owner);
}

#[test]
fn a_backup_stays_as_private_as_the_one_that_it_replaces_and_a_link_to_it_stays_a_link() {
    let deepsonde = Deepsonde::new();
    let path = deepsonde.write("kept/backup", "old");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&path, deepsonde.path("latest")).unwrap();
    deepsonde.ok(&["backup", "latest"]);
    assert!(deepsonde.path("latest").is_symlink() && std::fs::read(&path).unwrap().starts_with(b"SQLite"));
    assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    assert_eq!(std::fs::read_dir(deepsonde.path("kept")).unwrap().count(), 1);
}

#[test]
fn no_category_takes_the_name_and_so_the_profile_of_a_topic_of_the_crawl() {
    let deepsonde = Deepsonde::new();
    deepsonde.fails(&["categories", "add", "maps"], 1, "a topic of the crawl");
    let imported = import(&deepsonde, "atlas.test,maps\nchess.test,games\n");
    assert!(imported["reasons"][0].as_str().unwrap().contains("a topic of the crawl"));
}

#[test]
fn ut1_folders_go_out_and_come_back_the_same() {
    let (first, second) = (Deepsonde::new(), Deepsonde::new());
    import(
        &first,
        "games.test,games\nb.games.test,games\nbank.test,../Money & Law\nboth.test,games\nboth.test,../Money & Law",
    );
    first.ok(&["sites", "export", "--format", "ut1", "--output", "lists"]);
    assert_eq!(std::fs::read_to_string(first.path("lists/games/domains")).unwrap(), "both.test\ngames.test\n");
    assert!(first.path("lists/Money_Law/urls").is_file());
    second.ok(&["sites", "import", first.path("lists").to_str().unwrap()]);
    assert_eq!(site(&second, "both.test")["categories"], json!(["Money_Law", "games"]));
    assert_eq!(export(&second, "squid", "games"), export(&first, "squid", "games"));
}

#[test]
fn a_list_as_a_spreadsheet_saves_it_gives_the_same_sites() {
    let deepsonde = Deepsonde::new();
    deepsonde.write(
        "saved.csv",
        "\u{feff}Blocked sites;;\r\n\r\nCategory;Note;SITE\r\n Games ;old;Games.Test.\r\n;;\r\ngames;;*.play.test\r\n",
    );
    deepsonde.ok(&["sites", "import", "saved.csv"]);
    assert_eq!(export(&deepsonde, "squid", "games"), ".games.test\n.play.test\n");
    deepsonde.write("lists/news/domains", "\u{feff}# From an old editor\rnews.test\r\rPaper.Test # daily\r");
    deepsonde.ok(&["sites", "import", "lists"]);
    assert_eq!(export(&deepsonde, "squid", "news"), ".news.test\n.paper.test\n");
    deepsonde.write("bare.csv", "games.test,games\n");
    deepsonde.fails(&["sites", "import", "bare.csv"], 1, "it has no column \"site\"");
}

#[test]
fn a_list_never_undoes_what_an_editor_decided_or_deleted() {
    let deepsonde = Deepsonde::new();
    let rows = "school.test,games\ngone.test,games\nplay.test,games\n";
    import(&deepsonde, rows);
    deepsonde.ok(&["sites", "set", "school.test", "--category", "none"]);
    deepsonde.ok(&["sites", "delete", "gone.test"]);
    let again = import(&deepsonde, rows);
    assert_eq!((&again["kept"], &again["unchanged"]), (&json!(2), &json!(1)));
    assert_eq!(export(&deepsonde, "squid", "games"), ".play.test\n");
    assert_eq!(hosts(&deepsonde, &["--status", "deleted"]), ["gone.test"]);
    deepsonde.ok(&["sites", "restore", "gone.test"]);
    assert_eq!(export(&deepsonde, "squid", "games"), ".gone.test\n.play.test\n");
    deepsonde.fails(&["sites", "delete", "forum.play.test"], 1, "a part of play.test");
}

#[test]
fn a_category_covers_those_below_it_and_is_deleted_softly() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "poker.test,gambling\nchess.test,games\ngo.test,games\n");
    deepsonde.ok(&["categories", "add", "leisure", "--description", "Not for work"]);
    for name in ["games", "gambling"] {
        deepsonde.ok(&["categories", "set", name, "--parent", "Leisure"]);
    }
    let tree = deepsonde.json(&["categories", "list"]);
    let shape: Vec<Value> = tree.iter().map(|it| json!([it["name"], it["level"], it["sites"]])).collect();
    assert_eq!(json!(shape), json!([["leisure", 0, 0], ["gambling", 1, 1], ["games", 1, 2]]));
    assert_eq!(hosts(&deepsonde, &["--category", "leisure"]).len(), 3);
    deepsonde.fails(&["categories", "set", "leisure", "--parent", "games"], 1, "cannot stand below itself");
    deepsonde.fails(&["categories", "delete", "leisure"], 1, "move or delete it first");

    deepsonde.ok(&["categories", "delete", "games"]);
    assert_eq!(export(&deepsonde, "squid", "leisure"), ".poker.test\n");
    deepsonde.ok(&["categories", "restore", "games"]);
    assert_eq!(export(&deepsonde, "squid", "leisure"), ".chess.test\n.go.test\n.poker.test\n");
}

#[test]
fn lists_agree_with_a_plain_sort_for_common_rare_and_late_matches() {
    let deepsonde = Deepsonde::new();
    let category = |n: usize| {
        if n >= 5000 {
            "late"
        } else if n.is_multiple_of(1000) {
            "rare"
        } else {
            "common"
        }
    };
    let name = |n: usize| format!("s{n:04}-{}.test", if n.is_multiple_of(2) { "even" } else { "odd" });
    import(&deepsonde, &(0..9500).map(|n| format!("{},{}\n", name(n), category(n))).collect::<String>());
    for wanted in ["common", "rare", "late"] {
        let all: Vec<String> = (0..9500).filter(|n| category(*n) == wanted && n % 2 == 0).map(name).collect();
        for sort in ["host", "address", "rating", "status", "created", "changed", "surveyed", "reported"] {
            let flags = ["even", "--category", wanted, "--sort", sort, "--limit", "3", "--offset", "1"];
            assert_eq!(hosts(&deepsonde, &flags), all[1..4], "{flags:?}");
        }
        let last = hosts(&deepsonde, &["even", "--category", wanted, "--descending", "--limit", "1"]);
        assert_eq!(last.first(), all.last());
    }
    let deep = ["--category", "late", "--offset", "1000", "--limit", "1000"];
    assert_eq!(hosts(&deepsonde, &deep), (6000..7000).map(name).collect::<Vec<_>>());
    assert_eq!(hosts(&deepsonde, &["--host", "*499-o", "--category", "late"]).len(), 5);
    assert_eq!(hosts(&deepsonde, &["https://www.s0007-odd.test/a"]), ["s0007-odd.test"]);
    assert!(hosts(&deepsonde, &["--host", "*%"]).is_empty());

    deepsonde.ok(&["sites", "set", "s0007-odd.test", "--annotation", "Asked for by the teachers"]);
    assert_eq!(hosts(&deepsonde, &["teacher"]), ["s0007-odd.test"]);
    deepsonde.ok(&["sites", "set", "s0007-odd.test", "--annotation", ""]);
    assert!(hosts(&deepsonde, &["teacher"]).is_empty());
}

#[test]
fn a_site_is_found_by_the_words_and_numbers_of_its_name() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "bet365.test,games\n1xbet.test,games\nw3schools.test,games\nbest-casinos.test,games\n");
    for (word, host) in
        [("Bet365", "bet365"), ("1xbet", "1xbet"), ("w3schools", "w3schools"), ("casino", "best-casinos")]
    {
        assert_eq!(hosts(&deepsonde, &[word]), [format!("{host}.test")]);
    }
}

#[test]
fn a_search_inside_names_finds_every_host_however_it_came_in() {
    let deepsonde = Deepsonde::new();
    let name = |n: usize| format!("s{n:04}{}.test", if n % 700 == 63 || n >= 4400 { "-big_casino" } else { "" });
    for part in [0..101, 101..4700] {
        import(&deepsonde, &part.map(|n| format!("{},games\n", name(n))).collect::<String>());
    }
    deepsonde.ok(&["sites", "add", "z-big_casino.test"]);
    deepsonde.ok(&["sites", "add", "z-bigxcasino.test"]);
    deepsonde.ok(&["sites", "delete", &name(763)]);
    let kept = (0..4700).filter(|n| *n != 763).map(name).filter(|host| host.contains("casino"));
    let all: Vec<String> = kept.chain(["z-big_casino.test".into()]).collect();
    for sort in ["host", "rating"] {
        assert_eq!(hosts(&deepsonde, &["*g_cas", "--sort", sort, "--limit", "1000"]), all);
    }
    assert_eq!(hosts(&deepsonde, &["*g_cas", "--category", "games", "--offset", "4", "--limit", "3"]), all[4..7]);
    assert_eq!(hosts(&deepsonde, &["*35*casino"]), [3563, 4435, 4535, 4635].map(name));
    assert!(hosts(&deepsonde, &["*casino*35"]).is_empty());
}

#[test]
fn the_audit_log_tells_who_changed_what_from_which_value() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "chess.test,games\nnews.test,news\n");
    let mut command = deepsonde.command(&["sites", "set", "chess.test", "--category", "news"]);
    assert_eq!(Outcome::of(command.env("USER", "editor"), b"").status, Some(0));
    deepsonde.fails(&["sites", "set", "chess.test", "--annotation", "lost", "--category", "gamez"], 1, "no category");

    let entries = deepsonde.json(&["audit", "chess.test"]);
    assert_eq!(texts(&entries, "user"), ["editor (command line)"]);
    assert_eq!(entries[0]["before"], json!({"categories": ["games"], "decided_by": "list"}));
    assert_eq!(entries[0]["after"], json!({"categories": ["news"], "decided_by": "editor"}));
    assert_eq!(texts(&deepsonde.json(&["audit", "--action", "category.add"]), "subject"), ["news", "games"]);
    assert!(deepsonde.json(&["audit", "--until", "2020-01-01"]).is_empty());
    assert_eq!(texts(&deepsonde.json(&["audit", "--action", "category.add", "--offset", "1"]), "subject"), ["games"]);
    deepsonde.fails(&["audit", "--action", "site.edit"], 1, "there is no action");
    deepsonde.fails(&["audit", "--since", "3/4/2026"], 1, "is no date");
}

#[test]
fn an_access_log_becomes_traffic_by_category_and_day_and_leaves_no_person_behind() {
    let deepsonde = Deepsonde::on_sqlite();
    import(&deepsonde, "games.test,games\n");
    let line = |time: u64, bytes: u32, request: &str| {
        format!("{time}.242      4 10.9.8.7 TCP_MISS/200 {bytes} {request} pupil17 HIER_DIRECT/192.0.2.1 text/html\n")
    };
    let today = line(1_798_200_000, 300, "GET http://www.games.test/diary?")
        + &line(1_798_200_001, 50, "CONNECT games.test:443");
    let unknown =
        line(1_798_300_000, 7, "CONNECT cdn.example.org:443") + &line(1_798_300_000, 1, "GET http://10.0.0.1/");
    let mut rotated = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    rotated.write_all(format!("{unknown}a torn li").as_bytes()).unwrap();
    deepsonde.write("access.log", today);
    deepsonde.write("access.log.1.gz", rotated.finish().unwrap());

    let mut command =
        deepsonde.command(&["sites", "usage", "access.log", "access.log.1.gz", "--csv", "--queue", "--chart", "u.svg"]);
    let report = Outcome::of(command.env("TZ", "UTC"), b"");
    assert_eq!(report.stdout, "day,category,requests,bytes\n2026-12-25,games,2,350\n2026-12-26,(unknown),2,8\n");
    assert!(report.stderr.contains("Left out 1 line"), "{}", report.stderr);
    assert!(std::fs::read_to_string(deepsonde.path("u.svg")).unwrap().contains("2026-12-25, games: 350"));
    assert_eq!(hosts(&deepsonde, &["--status", "new"]), ["example.org"]);
    for file in std::fs::read_dir(deepsonde.path("data")).unwrap().flatten().filter(|it| it.path().is_file()) {
        let stored = String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned();
        assert!(["pupil17", "10.9.8.7", "diary"].iter().all(|personal| !stored.contains(personal)));
    }
    deepsonde.write("apache.log", "10.9.8.7 - - [25/Dec/2026:12:00:00 +0000] \"GET / HTTP/1.1\" 200 5\n");
    deepsonde.fails(&["sites", "usage", "apache.log"], 1, "Squid's native format");
}

#[test]
fn the_address_of_one_page_never_gives_its_whole_site_a_category() {
    let deepsonde = Deepsonde::new();
    let pages =
        ["wiki.test/index.php?title=Poker", "forum.test/index.php/users/bad", "video.test?v=1", "app.test/#/bad"];
    let rows = pages.map(|page| format!("{page},games\n")).concat();
    assert_eq!(import(&deepsonde, &format!("{rows}http://chess.test/index.html,games\n"))["skipped"], 4);
    let post = "https://blogs.test/@bad/post";
    deepsonde.fails(&["sites", "add", post, "--category", "games"], 1, "only a part of a site");
    deepsonde.ok(&["sites", "add", post]);
    deepsonde.fails(&["sites", "set", post, "--category", "games"], 1, "only a part of a site");
    assert_eq!(export(&deepsonde, "squid", "games"), ".chess.test\n");
}

#[test]
fn a_full_ut1_export_empties_the_folder_of_a_deleted_category_and_no_other() {
    let deepsonde = Deepsonde::new();
    import(&deepsonde, "chess.test,games\nnews.test,news\n");
    deepsonde.write("lists/own/domains", "own.test\n");
    deepsonde.ok(&["sites", "export", "--format", "ut1", "--output", "lists"]);
    deepsonde.ok(&["categories", "delete", "games"]);
    deepsonde.ok(&["sites", "export", "--format", "ut1", "--output", "lists"]);
    let domains = |name| std::fs::read_to_string(deepsonde.path(&format!("lists/{name}/domains"))).unwrap();
    assert_eq!(["games", "news", "own"].map(domains), ["", "news.test\n", "own.test\n"]);
}
