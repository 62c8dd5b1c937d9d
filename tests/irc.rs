//! The IRC campaigns, against Debian's ngIRCd and InspIRCd.

mod support;

use support::{Outcome, Scratch, command, gedanken};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const NGIRCD: &str = "scenarios/ngircd.yaml";
const INSPIRCD: &str = "scenarios/inspircd.yaml";

/// The ngIRCd scenario with one text replaced.
fn ngircd_with(scratch: &Scratch, old: &str, new: &str) -> String {
    let text = std::fs::read_to_string(format!("{ROOT}/{NGIRCD}")).unwrap();
    assert!(text.contains(old));
    scratch.write("variant.yaml", text.replace(old, new).replace("irc/", &format!("{ROOT}/scenarios/irc/")))
}

fn passes_with_every_deviation_still_there(scenario: &str) {
    let report = gedanken(&["run", scenario, "--json"]).exits(0).json();
    assert!(report["steps"].as_u64().unwrap() >= 100_000);
    for deviation in report["deviations"].as_array().unwrap() {
        assert!(deviation["status"] == "seen" || deviation["status"] == "avoided", "{deviation}");
    }
    let proven = report["slices"].as_array().unwrap().iter().filter(|slice| slice["guarantee"]["max_states"].is_u64());
    assert!(proven.count() >= 15);

    let server = scenario.trim_start_matches("scenarios/").trim_end_matches(".yaml");
    let traces: Vec<_> = std::fs::read_dir(format!("{ROOT}/scenarios/irc/{server}"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(traces.len(), report["deviations"].as_array().unwrap().len());
    std::thread::scope(|scope| {
        for trace in &traces {
            scope.spawn(|| {
                gedanken(&["replay", trace.to_str().unwrap()]).exits(1).says("confirmed by running it again")
            });
        }
    });
}

#[test]
fn ngircd_passes() {
    passes_with_every_deviation_still_there(NGIRCD);
}

#[test]
fn inspircd_passes() {
    passes_with_every_deviation_still_there(INSPIRCD);
}

#[test]
fn a_server_that_asks_for_no_password_fails_and_is_told_from_one_that_does() {
    let scratch = Scratch::new();
    let open = ngircd_with(&scratch, "      Password = {server_password}\n", "");
    gedanken(&["run", &open, "--slice", "registration", "--traces", &scratch.path("")])
        .exits(1)
        .says("not `a: 464, ERROR, closed`");

    let names = ["ngircd", "ngircd-open", "inspircd"];
    let dialects = names.map(|name| format!("specs/irc-dialects/{name}.yaml"));
    for (scenario, dialect) in [NGIRCD, &open, INSPIRCD].into_iter().zip(names) {
        let found = gedanken(&["identify", &dialects[0], &dialects[1], &dialects[2], "--scenario", scenario, "--json"])
            .exits(0);
        assert_eq!(found.json()["machines"], serde_json::json!([dialect]));
    }
}

#[test]
fn secrets_from_the_environment_are_in_no_report_or_log() {
    let scratch = Scratch::new();
    let files =
        ["junit", "html", "markdown", "save"].map(|kind| format!("--{kind}={}", scratch.path(&format!("out/{kind}"))));
    let mut run = command(&[
        "run",
        NGIRCD,
        "--slice",
        "registration",
        "--max-steps",
        "300",
        "-vv",
        "--traces",
        &scratch.path("out"),
    ]);
    run.args(files).env("IRC_PASSWORD", "tr0ub4dor");
    let outcome = Outcome::of(run, "").says("PASS <server_password>");
    let written = std::fs::read_dir(scratch.path("out"))
        .unwrap()
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    assert!(written.chain([outcome.out, outcome.err]).all(|text| !text.contains("tr0ub4dor")));
}

#[test]
fn a_server_that_dies_in_mid_run_is_reported_with_its_log() {
    let scratch = Scratch::new();
    let start = "ngircd --nodaemon --passive --config {dir}/ngircd.conf";
    let dying = ngircd_with(&scratch, start, &format!("timeout -s KILL 3 {start}"));
    let report = gedanken(&["run", &dying, "--json"]).exits(4).json();
    assert!(report["steps"].as_u64().unwrap() > 0 && report["guarantee"]["claim"].is_null(), "{report}");
    assert!(report["incident"]["log"].as_str().unwrap().contains("onnection"), "{}", report["incident"]);
}
