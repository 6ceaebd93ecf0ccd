//! Playing and watching on a server.

use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

fn host(address: &str) -> Vec<&str> {
    vec!["play", "--server", address, "--board", "2x2", "--seat", "human:Ada", "--seat", "open"]
}

#[test]
fn two_people_finish_a_game_through_a_link_while_the_server_restarts_and_a_third_watches() {
    let (mut server, ada, bob, eve) = (Server::new(), User::new(), User::new(), User::new());
    let mut hosting = ada.start(&host(&server.address));
    let link = word_after(&hosting.prints("to join"), "and the link ");
    let mut joining = bob.start(&["play", "--join", &format!("{link}?from=chat"), "--name", "Bob"]);
    hosting.send("0,0\n");
    joining.prints("Bob to move>");
    let id = word_after(&server.user().runs(&["games", "list"], "").stdout, "players\n");
    let watching = eve.start(&["watch", &format!("http://{}/#/games/{id}", server.address)]);
    watching.prints("Bob to move");

    server.kill();
    for client in [&hosting, &joining, &watching] {
        client.prints("The connection is lost");
    }
    joining.send("1,1\n1,1\n");
    server.start();
    hosting.send("0,0\n");

    for client in [hosting, joining, watching] {
        client.prints("# Bob wins");
        let stdout = client.succeeds().stdout;
        assert_in_order(&stdout, &["Connected again", "# Bob: 1,1\n", "* Ada: 0,0 (1 wave)", "# Bob: 1,1 ("]);
        assert_eq!(stdout.matches("# Bob: 1,1\n").count(), 1, "{stdout}");
    }
    assert_eq!([ada.files(), bob.files()].concat().len(), 0, "a finished game's tokens are not kept");
}

#[test]
fn a_seat_is_kept_privately_and_can_be_resumed() {
    let (server, ada) = (Server::new(), User::new());
    let Ended { stdout, stderr, .. } = ada.runs(&host(&server.address), "");
    let (code, id) = (word_after(&stdout, "join code "), word_after(&stderr, "play --resume "));
    let [file] = &ada.files()[..] else { panic!("{:?}", ada.files()) };
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(!(stdout + &stderr).contains("seat_"));
    assert_in_order(&ada.runs(&["play", "--resume"], "").stdout, &[&code]);

    let bob = server.user();
    bob.runs(&["play", "--join", &code.to_lowercase().replace('-', " ")], "");
    bob.fails(&["play", "--join", &code], "", "--resume");

    assert_in_order(&ada.runs(&["play", "--resume", &id], "0,1\n").stdout, &["* Ada: 0,1"]);
    assert_in_order(&bob.runs(&["play", "--resume"], "1,0\n").stdout, &["# Player 2: 1,0"]);
    server.user().fails(&["play", "--resume", &id], "", "no seat");
}

#[test]
fn joining_ones_own_game_keeps_both_seats() {
    let (server, ada) = (Server::new(), User::new());
    let link = word_after(&ada.runs(&host(&server.address), "").stdout, "and the link ");
    ada.runs(&["play", "--join", &link], "");

    assert_in_order(&ada.runs(&["play", "--resume"], "0,0\n1,1\n").stdout, &["Ada: 0,0", "Player 2: 1,1"]);
}

#[test]
fn a_seat_that_could_not_be_kept_is_not_taken() {
    let server = Server::new();
    let link = word_after(&User::new().runs(&host(&server.address), "").stdout, "and the link ");
    let homeless = User::new().with("HOME", "/dev/null");

    homeless.fails(&["play", "--join", &link], "", "cannot keep your seat");

    User::new().runs(&["play", "--join", &link], "");
}

#[test]
fn the_full_screen_shows_the_invitation_until_it_is_taken_up_and_rides_out_a_restart() {
    let (mut server, ada, bob) = (Server::new(), User::new(), User::new());
    let mut terminal = Terminal::open(&ada, &host(&server.address));
    let link = word_after(&terminal.shows("Waiting for 1 player"), "# Player 2 ");

    bob.runs(&["play", "--join", &link, "--name", "Bob\u{202e}"], "");
    terminal.shows(" joins");
    assert!(String::from_utf8_lossy(&terminal.bytes).contains("# Bob�"));
    server.kill();
    terminal.shows("The connection is lost");
    terminal.press("\r");
    server.start();

    assert!(!terminal.shows("* Ada: 0,0").contains("lost"));
    terminal.press("0,1\r").shows("It is not your turn");
    assert_in_order(&terminal.press("q").ends(true), &["play --resume"]);
}

#[test]
fn a_link_alone_does_not_get_the_key_in_the_environment() {
    let operator = User::new();
    let key = operator.runs(&["keys", "add", "ada", "--role", "play", "--keys", "keys.txt"], "").stdout;
    let certificate = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    operator.write("cert.pem", certificate.cert.pem());
    operator.write("key.pem", certificate.signing_key.serialize_pem());
    let server = Server::of(operator, &["--keys", "keys.txt", "--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
    let (address, user) =
        (format!("https://{}", server.address), User::new().with("CHAIN_REACTION_API_KEY", key.trim()));
    user.write("ca.pem", certificate.cert.pem());
    let stdout = user.runs(&[&host(&address)[..], &["--tls-ca", "ca.pem"]].concat(), "").stdout;
    let join = ["play", "--tls-ca", "ca.pem", "--join", &word_after(&stdout, "and the link ")];

    user.fails(&join, "", &format!("unless you add --server {address}"));

    user.runs(&[&join[..], &["--server", &address]].concat(), "");
    assert_in_order(&user.runs(&["play", "--resume"], "0,0\n").stdout, &["Ada: 0,0"]);
}

#[test]
fn a_key_that_came_with_a_link_does_not_make_its_server_trusted() {
    let (server, guest) = (Server::new(), User::new().with("CHAIN_REACTION_API_KEY", "for-home"));
    let link = word_after(&User::new().runs(&host(&server.address), "").stdout, "and the link ");
    guest.runs(&["play", "--join", &link, "--api-key", "for-guests"], "");

    assert_in_order(&guest.runs(&["play", "--resume"], "").stderr, &["CHAIN_REACTION_API_KEY is not sent"]);
}

#[test]
fn a_game_that_is_gone_makes_way_for_an_earlier_one() {
    let (lasting, mut forgetful, ada) = (Server::new(), Server::new(), User::new());
    let earlier = word_after(&ada.runs(&host(&lasting.address), "").stderr, "play --resume ");
    let gone = word_after(&ada.runs(&host(&forgetful.address), "").stderr, "play --resume ");
    forgetful.lose_its_games();

    ada.fails(&["play", "--resume"], "", &format!("{} has no game {gone}", forgetful.address));

    assert_in_order(&ada.runs(&["play", "--resume"], "").stderr, &[&earlier]);
}

#[test]
fn waiting_to_save_says_so_and_can_be_interrupted() {
    let (mut server, ada) = (Server::new(), User::new());
    let mut hosting = ada.start(&[&host(&server.address)[..], &["--save", "g.txt"]].concat());
    hosting.prints("to join");
    server.kill();
    hosting.send("quit\n");
    hosting.warns("still trying");

    hosting.process.signal(Signal::INT);

    assert_in_order(&hosting.end().stderr, &["play --resume", "not saved: interrupted"]);
}

#[test]
fn a_lobby_that_does_not_fit_says_so() {
    let (server, ada) = (Server::new(), User::new());
    let arguments = [vec!["play", "--server", &server.address], ["--seat", "open"].repeat(16)].concat();

    let mut terminal = Terminal::open(&ada, &arguments);
    terminal.shows("More below");
    let printed = terminal.press("q").ends(true);

    assert_in_order(&printed, &["Player 16 has the join code"]);
}

#[test]
fn a_finished_game_is_watched_as_it_ended_or_from_its_start() {
    let server = Server::new();
    let (user, id) = (server.user(), server.import("start 3x3\n0,0 1,1\nforfeit A timeout"));

    let (end, replay) = (user.runs(&["watch", &id], ""), user.runs(&["watch", "--replay", &id], ""));

    assert_in_order(&end.stdout, &["* Player 1: out of time", "# Player 2 wins"]);
    assert!(!end.stdout.contains("0,0") && end.stderr.contains("--replay"), "{end:?}");
    assert_in_order(&replay.stdout, &["Player 1: 0,0", "(1*!)", "Player 2: 1,1", "out of time", "# Player 2 wins"]);
    user.fails(&["watch", "0123"], "", "game");
}
