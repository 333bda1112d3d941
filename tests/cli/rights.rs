//! Users, logins, and who may use which route.

use serde_json::json;
use web::{Access, Role, Route};

use crate::console::{GAMBLING, surveyed};
use crate::search::{add, described};
use crate::support::console::{Client, PASSWORD, add_user, token};
use crate::support::*;

/// What anyone may use, whatever the settings.
const OPEN: [&str; 6] =
    ["/assets/{version}/{name}", "/robots.txt", "/api/health", "/api/openapi.json", "/login", "/blocked"];
/// The first parts of the map catalogue's paths.
const CATALOGUE: &str = "/ /connect /export /feed /layers /metrics /overview /preview /services /csw /records \
                         /changes /compare /api/changes /api/compare /api/layers /api/overview /api/places /api/search \
                         /api/services";
const FOR_EDITORS: &str = "/api/audit /api/categories/{name}/draft /console/add-sites /console/audit \
                           /console/categories/{name}/preview /console/layers/{id} /console/review /console/usage \
                           /api/unblock-requests /api/undo-steps /api/version /api/drafts /console/drafts";
const FOR_ADMINISTRATORS: &str = "/api/filters /api/users /console/filters /console/settings /console/users";

/// The policy, stated apart from the table of routes: a new route is closed unless it is named above.
fn due_access(route: &Route) -> Access {
    let is_under = |starts: &str| {
        let rests = starts.split_whitespace().filter_map(|start| route.path.strip_prefix(start));
        rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let reads = route.method == "GET" || ["/csw", "/api/compare"].contains(&route.path);
    match () {
        () if OPEN.contains(&route.path) => Access::Everyone,
        () if is_under(CATALOGUE) && reads => Access::Catalogue,
        () if is_under("/exchange") => Access::FilterKey,
        () if is_under(FOR_ADMINISTRATORS) || is_under("/api/audit /api/policies /api/survey-settings") && !reads => {
            Access::Role(Role::Administrator)
        }
        () if route.path == "/api/lists" && !reads => Access::Role(Role::Administrator),
        () if is_under(FOR_EDITORS) || !reads && !is_under("/api/account") => Access::Role(Role::Editor),
        () => Access::Role(Role::Viewer),
    }
}

/// The status of a request that names nothing which exists.
fn status(client: &Client, route: &Route) -> u16 {
    let path: Vec<&str> = route.path.split('/').map(|part| if part.starts_with('{') { "0" } else { part }).collect();
    client.send(route.method.as_str(), &path.join("/"), "").status
}

fn walk_every_route(require_login: bool) {
    let deepsonde = Deepsonde::new();
    deepsonde.settings(&format!("[portal]\nrequire_login = {require_login}"));
    let served = Served::new(&deepsonde);
    let (nobody, key) = (Client::of(&served), deepsonde.ok(&["filters", "add", "library"]).stdout);
    let mut visitors = vec![
        ("nobody", None, nobody.clone()),
        ("a wrong token", None, nobody.bearing("dst_wrong")),
        ("a wrong cookie", None, nobody.with("cookie", "deepsonde_session=dss_wrong")),
        ("a filter", None, nobody.bearing(key.trim())),
    ];
    for role in Role::ALL {
        visitors.push(("a token", Some(role), Client::in_role(&deepsonde, &served, role.as_str())));
        visitors.push(("a session", Some(role), nobody.logged_in(role.as_str())));
    }
    let mut routes = web::routes();
    routes.sort_by_key(|route| route.path == "/api/account/session");
    for route in &routes {
        let name = format!("{} {}", route.method, route.path);
        assert_eq!(route.access, due_access(route), "{name}");
        for (who, role, client) in &visitors {
            let refusal = match (due_access(route), role) {
                (Access::FilterKey, _) => (*who != "a filter").then_some(401),
                (Access::Catalogue, None) => require_login.then_some(401),
                (Access::Role(_), None) => Some(401),
                (Access::Role(needed), Some(role)) => (*role < needed).then_some(403),
                _ => None,
            };
            if *who == "a session" && route.method != "GET" && matches!(route.access, Access::Role(_)) {
                assert_eq!(status(&client.without("x-csrf-token"), route), 403, "{name} without the CSRF token");
            }
            let status = status(client, route);
            assert_eq!(
                Some(status).filter(|it| matches!(it, 401 | 403 | 405 | 500..)),
                refusal,
                "{name} for {who} of {role:?}"
            );
        }
    }
}

#[test]
fn every_route_admits_the_roles_that_it_should_and_no_others() {
    walk_every_route(false);
}

#[test]
fn a_setting_closes_every_route_of_the_catalogue_too() {
    walk_every_route(true);
}

#[test]
fn nothing_from_a_survey_shows_without_a_login() {
    let (deepsonde, _sites) = surveyed();
    add(&deepsonde, "one.example", &[described("halls", "Halls", "Where poker is played, and quokkas live.")]);
    deepsonde.ok(&["profiles", "edit", "wildlife", "--add", "quokka"]);
    deepsonde.ok(&["profiles", "publish", "wildlife"]);
    let served = Served::new(&deepsonde);
    let editor = Client::in_role(&deepsonde, &served, "editor");
    editor.ok("POST /api/categories", json!({"name": "no-site-yet"}));
    editor.ok("PATCH /api/categories/no-site-yet/draft", json!({"weights": {"halls": 1}}));
    editor.ok("POST /api/categories/no-site-yet/draft/publish", json!({}));

    let hit = deepsonde.json(&["search", "halls"]).remove(0);
    assert_eq!(hit["themes"], json!(["wildlife"]));
    for route in web::routes().iter().filter(|route| route.method == "GET") {
        let id = hit[if route.path.contains("services") { "service" } else { "id" }].as_str().unwrap();
        let path = route.path.replace("{id}", id).replace(['{', '}'], "");
        for query in ["", "?q=poker", "?format=csv"] {
            let shown = Client::of(&served).send("GET", &format!("{path}{query}"), "").body;
            for secret in ["127.0.0.2", "127.0.0.3", "roulette", GAMBLING, "no-site-yet"] {
                assert!(!shown.contains(secret), "{path}{query} shows {secret}");
            }
        }
    }
}

#[test]
fn there_is_no_user_until_one_is_made_and_the_last_administrator_stays() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    assert!(Client::of(&served).page("/login").contains("deepsonde users add"));
    Client::of(&served).try_login("admin", "admin", "").refuses(401, "name or the password is wrong");

    deepsonde.fails(&["users", "add", "root", "--role", "administrator", "--password", PASSWORD], 2, "--password");
    deepsonde.fails(&["users", "add", "root", "--role", "administrator"], 1, "holds no password");
    let root = Client::in_role(&deepsonde, &served, "administrator");
    let new = |name: &str, password: &str| {
        root.call("POST /api/users", json!({"name": name, "role": "viewer", "password": password}))
    };
    new("short", "123456789").refuses(400, "from 10 to");
    new("two words", PASSWORD).refuses(400, "letters, digits");
    new("deepsonde", PASSWORD).refuses(400, "audit log");
    new("Administrator", PASSWORD).refuses(400, "exists");
    deepsonde.fails(&["users", "remove", "administrator"], 1, "only administrator");
    root.call("PATCH /api/users/administrator", json!({"role": "editor"})).refuses(400, "only administrator");

    new("Second", PASSWORD).json();
    deepsonde.ok(&["users", "set", "SECOND", "--role", "administrator"]);
    root.ok("PATCH /api/users/administrator", json!({"role": "editor"}));
    root.call("GET /api/users", json!({})).refuses(403, "your role");
    let change = &root.get("/api/audit?action=user.change")["results"][0];
    assert_eq!(
        json!([change["user"], change["before"], change["after"]]),
        json!(["administrator", {"role": "administrator"}, {"role": "editor"}])
    );
    assert_eq!(texts(&deepsonde.json(&["users", "list"]), "role"), ["editor", "administrator"]);
}

#[test]
fn a_login_leads_back_to_the_wanted_page_and_never_to_another_site() {
    let deepsonde = Deepsonde::new();
    add_user(&deepsonde, "viewer", "viewer");
    let served = Served::new(&deepsonde);
    let person = Client::of(&served).with("accept", "text/html");
    assert_eq!(
        person.send("GET", "/console/sites?q=a", "").header("location"),
        "/login?next=%2Fconsole%2Fsites%3Fq%3Da"
    );

    let answer = person.try_login(" Viewer ", PASSWORD, "/console/sites?q=a");
    assert_eq!((answer.status, answer.header("location")), (303, "/console/sites?q=a"));
    assert!(answer.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));
    for next in ["https://other.example/", "//other.example", "/\\other.example", "/\t/other.example"] {
        assert_eq!(person.try_login("viewer", PASSWORD, next).header("location"), "/console", "{next}");
    }

    deepsonde.settings("[portal]\npublic_url = \"https://maps.example\"");
    let behind_proxy = Served::new(&deepsonde);
    let answer = Client::of(&behind_proxy).with("origin", "https://maps.example").try_login("viewer", PASSWORD, "");
    assert!(answer.header("set-cookie").ends_with("; Secure"));
}

#[test]
fn a_page_of_another_site_can_neither_log_in_nor_change_anything() {
    let deepsonde = Deepsonde::new();
    add_user(&deepsonde, "editor", "editor");
    let served = Served::new(&deepsonde);
    let (editor, site) = (Client::of(&served).logged_in("editor"), json!({"site": "a.example"}));
    for (header, value) in [("origin", "http://other.example"), ("origin", "null"), ("sec-fetch-site", "same-site")] {
        Client::of(&served).with(header, value).try_login("editor", PASSWORD, "").refuses(403, "another site");
        editor.with(header, value).call("POST /api/sites", site.clone()).refuses(403, "another site");
    }
    editor.with("x-csrf-token", "guessed").call("POST /api/sites", site.clone()).refuses(403, "CSRF token");
    assert_eq!(editor.with("origin", &served.origin).ok("POST /api/sites", site)["host"], "a.example");
}

#[test]
fn guessing_is_stopped_even_across_a_restart_until_a_new_password_is_set() {
    let deepsonde = Deepsonde::new();
    ["guessed", "other"].iter().for_each(|name| add_user(&deepsonde, name, "viewer"));
    let served = Served::new(&deepsonde);
    let client = Client::of(&served);
    let mut statuses: Vec<u16> = std::thread::scope(|scope| {
        let guesses: Vec<_> = (0..8).map(|_| scope.spawn(|| client.try_login("guessed", "wrong", "").status)).collect();
        guesses.into_iter().map(|guess| guess.join().unwrap()).collect()
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [401, 401, 401, 401, 401, 429, 429, 429]);

    let restarted = Served::new(&deepsonde);
    let client = Client::of(&restarted);
    client.try_login("guessed", PASSWORD, "").refuses(429, "wait 15 minutes");
    assert_eq!(client.try_login("other", PASSWORD, "").status, 303);
    Outcome::of(&mut deepsonde.command(&["users", "password", "guessed"]), b"a whole new password\r\n");
    assert_eq!(client.try_login("guessed", "a whole new password", "").status, 303);
}

#[test]
fn behind_a_proxy_a_stranger_pauses_only_their_own_logins() {
    let deepsonde = Deepsonde::new();
    add_user(&deepsonde, "maria", "viewer");
    let served = Served::new(&deepsonde);
    let from = |forwarded: &str| Client::of(&served).with("x-forwarded-for", forwarded);
    // The proxy appends the true address to whatever the stranger claims.
    let guesses = [(); 6].map(|()| from("192.0.2.7, 198.51.100.1").try_login("maria", "wrong", "").status);
    assert_eq!(guesses, [401, 401, 401, 401, 401, 429]);
    assert_eq!(from("192.0.2.7").try_login("maria", PASSWORD, "").status, 303);
}

#[test]
fn a_browser_that_has_logged_in_before_gets_in_even_if_the_proxy_names_nobody() {
    let deepsonde = Deepsonde::new();
    ["maria", "stranger"].iter().for_each(|name| add_user(&deepsonde, name, "viewer"));
    let served = Served::new(&deepsonde);
    let anyone = Client::of(&served);
    let browser_of = |name| anyone.with("cookie", anyone.try_login(name, PASSWORD, "").cookie("deepsonde_browser"));
    let [maria, stranger] = ["maria", "stranger"].map(browser_of);

    let guesses = [(); 6].map(|()| stranger.try_login("maria", "wrong", "").status);
    assert_eq!(guesses, [401, 401, 401, 401, 401, 429]);
    assert_eq!(anyone.try_login("maria", PASSWORD, "").status, 429);
    assert_eq!(maria.try_login("maria", PASSWORD, "").status, 303);
    assert_eq!([(); 6].map(|()| maria.try_login("maria", "wrong", "").status), guesses);
}

#[test]
fn a_reset_password_ends_the_users_tokens() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let clients = ["viewer", "editor", "administrator"].map(|role| Client::in_role(&deepsonde, &served, role));
    let statuses = || clients.each_ref().map(|client| client.send("GET", "/api/account", "").status);

    Outcome::of(&mut deepsonde.command(&["users", "password", "viewer"]), b"a whole new password\n");
    assert_eq!(statuses(), [401, 200, 200]);
    clients[2].ok("PATCH /api/users/editor", json!({"password": "a whole new password"}));
    assert_eq!(statuses(), [401, 401, 200]);
    assert_eq!(clients[2].listed("/api/audit?action=token.revoke", "subject"), ["editor", "viewer"]);
}

#[test]
fn sessions_and_tokens_end_when_they_should() {
    let deepsonde = Deepsonde::new();
    let served = Served::new(&deepsonde);
    let (nobody, by_token) = (Client::of(&served), Client::in_role(&deepsonde, &served, "viewer"));
    let [first, second, third] = [(); 3].map(|()| nobody.logged_in("viewer"));
    let works = |client: &Client| client.send("GET", "/api/sites", "").status == 200;

    first.ok("DELETE /api/account/session", json!({}));
    assert_eq!([&first, &second, &third].map(works), [false, true, true]);
    let change = |current: &str| {
        second.call("PUT /api/account/password", json!({"current": current, "new": "a whole new password"}))
    };
    change("not the password").refuses(400, "current password is wrong");
    change(PASSWORD).json();
    assert_eq!([&second, &third, &by_token].map(works), [true, false, true]);

    let issued = second.ok("POST /api/account/tokens", json!({"name": "nightly"}));
    let (nightly, revoke) =
        (nobody.bearing(issued["token"].as_str().unwrap()), format!("DELETE /api/account/tokens/{}", issued["id"]));
    Client::in_role(&deepsonde, &served, "editor").call(&revoke, json!({})).refuses(404, "no token");
    assert!(works(&nightly));
    second.ok(&revoke, json!({}));
    nightly.call("GET /api/sites", json!({})).refuses(401, "unknown or revoked");

    let [one, other] = [(); 2].map(|()| nobody.bearing(&token(&deepsonde, "editor")));
    let id = deepsonde.json(&["users", "tokens", "editor"]).pop().unwrap()["id"].to_string();
    deepsonde.ok(&["users", "revoke", "editor", "--token", &id]);
    assert_eq!([&one, &other].map(works), [true, false]);
    deepsonde.ok(&["users", "revoke", "editor"]);
    assert_eq!([&one, &by_token].map(works), [false, true]);

    deepsonde.ok(&["users", "remove", "editor"]);
    deepsonde.ok(&["users", "remove", "viewer"]);
    add_user(&deepsonde, "viewer", "viewer");
    assert_eq!([&second, &by_token].map(works), [false, false]);
}

#[test]
fn a_backup_keeps_users_and_tokens_but_holds_no_secret() {
    let (deepsonde, restored) = (Deepsonde::new(), Deepsonde::new());
    add_user(&deepsonde, "viewer", "viewer");
    let (token, served) = (token(&deepsonde, "viewer"), Served::new(&deepsonde));
    let cookie = Client::of(&served).try_login("viewer", PASSWORD, "").header("set-cookie").to_owned();
    Client::of(&served).try_login(PASSWORD, "typed into the wrong field", "");
    deepsonde.ok(&["backup", "copy"]);

    let stored = String::from_utf8_lossy(&std::fs::read(deepsonde.path("copy")).unwrap()).into_owned();
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, &token, cookie.split(['=', ';']).nth(1).unwrap()] {
        assert!(!stored.contains(secret), "{secret} is stored");
    }
    restored.ok(&["restore", deepsonde.path("copy").to_str().unwrap()]);
    let served = Served::new(&restored);
    assert_eq!(Client::of(&served).bearing(&token).get("/api/account")["name"], "viewer");
}
