use crate::support::*;

#[test]
fn mistakes_in_a_call_end_with_status_2_and_name_the_cause() {
    let deepsonde = Deepsonde::new();
    let site = Site::new(|_| Reply::empty(404));
    let home = site.url("/");
    for (flags, cause) in [
        (&["not an address"][..], "write a web address"),
        (&["--delay", "-1"], "the delay is -1"),
        (&["--timeout", "NaN"], "the timeout is NaN"),
        (&["--topic", "geology"], "there is no topic \"geology\""),
        (&["--allow-private=intranet"], "is no list of networks"),
        (&["--include", "("], "no regular expression"),
        (&["--database", "mysql://host/name"], "--database takes postgres://"),
        (&["--proxy", "localhost:3128"], "write the proxy as http://host:port"),
    ] {
        deepsonde.fails(&[&["crawl", &home], flags].concat(), 2, cause);
    }
    assert!(site.requests().is_empty());
}

#[test]
fn a_data_folder_that_cannot_be_written_is_named() {
    let deepsonde = Deepsonde::new();
    deepsonde.write("taken", "a file");
    deepsonde.fails(&["services", "--data", "taken/data"], 1, "cannot write to the data folder taken/data");
}

#[test]
fn a_flag_wins_over_the_environment_which_wins_over_the_settings_file() {
    let deepsonde = Deepsonde::new();
    let site = Site::new(wms);
    deepsonde.settings("[network]\ncontact = \"file@example.org\"");
    let agent = |variable: Option<&str>, flags: &[&str]| {
        let mut command = deepsonde.command(&[&["inspect", &site.url("/wms")], flags].concat());
        Outcome::of(command.envs(variable.map(|contact| ("DEEPSONDE_CONTACT", contact))), b"");
        site.requests().pop().unwrap().header("user-agent").to_owned()
    };
    assert!(agent(None, &[]).starts_with("deepsonde/"));
    assert!(agent(None, &[]).contains("file@example.org"));
    assert!(agent(Some("env@example.org"), &[]).contains("env@example.org"));
    assert!(agent(Some("env@example.org"), &["--contact", "flag@example.org"]).contains("flag@example.org"));
}

#[test]
fn a_misspelt_setting_is_refused_with_its_line() {
    let deepsonde = Deepsonde::new();
    deepsonde.settings("[network]\ndealy = 2");
    deepsonde.fails(&["services"], 2, "line 2");
    deepsonde.fails(&["services"], 2, "unknown field `dealy`");
}

#[test]
fn the_version_and_completions_are_printed() {
    let deepsonde = Deepsonde::new();
    assert_eq!(deepsonde.ok(&["--version"]).stdout.trim(), concat!("deepsonde ", env!("CARGO_PKG_VERSION")));
    assert!(deepsonde.ok(&["completions", "bash"]).stdout.contains("--allow-private"));
}
