//! The commands as clients of a server with TLS and keys, and as such a server.

use super::*;

#[tokio::test]
async fn a_tournament_is_run_on_a_guarded_server_and_its_bots_never_see_the_key() {
    let (launch, certificate) = Launch::in_memory().flag("--max-calls-per-second", "10").with_tls();
    let (launch, [key]) = launch.with_keys(["organise"]);
    let server = launch.start().await;
    let folder = Folder::with(file("clock = '1h'", &[("mine", "command = ['sh', 'lines.sh', 'env > seen']")]));
    folder.write("ca.pem", certificate);
    let variables = [("CHAIN_REACTION_API_KEY", &*key), ("CHAIN_REACTION_TLS_CA", "ca.pem")];

    let arguments = ["tournament", "run", "t.toml", "--json", "--server", &format!("https://{}", server.address)];
    let results = folder.start_with(&arguments, &variables).succeeds().await;

    assert_eq!(tally(&serde_json::from_str(&results).unwrap(), "mine"), (2, 0));
    assert!(folder.read("seen").contains("ca.pem") && !folder.read("seen").contains(&key));
}

#[tokio::test]
async fn each_way_of_failing_to_get_in_says_what_to_mend() {
    let (launch, certificate) = Launch::in_memory().with_tls();
    let (launch, [watcher, player]) = launch.with_keys(["watch", "play"]);
    let (server, plain, folder) = (launch.start().await, Server::in_memory().await, Folder::with(""));
    folder.write("ca.pem", certificate);
    make_certificate(folder.0.path());
    let register = |address: &str, ca, key| {
        folder.start(&["bot", "register", "ada", "--server", address, "--tls-ca", ca, "--api-key", key])
    };
    let secure = format!("https://{}", server.address);

    register(&server.address, "ca.pem", &player).fails_with("https://").await;
    register(&format!("https://{}", plain.address), "ca.pem", &player).fails_with("speak TLS").await;
    register(&secure, "cert.pem", &player).fails_with("--tls-ca").await;
    register(&secure, "key.pem", &player).fails_with("key.pem holds no PEM certificate").await;
    register(&secure, "ca.pem", "").fails_with("needs an API key").await;
    register(&secure, "ca.pem", "crk_é").fails_with("a character that no key has").await;
    register(&secure, "ca.pem", &watcher).fails_with("needs the role play").await;
    register(&secure, "ca.pem", &player).succeeds().await;
}

#[tokio::test]
async fn an_embedded_server_takes_tls_and_keys_for_its_remote_bots() {
    let folder = Folder::with(file("clock = '1h'", &[("guest", "remote = true")]));
    make_certificate(folder.0.path());
    let key = add_key(folder.0.path(), "guest", "play");
    let flags = "--listen 127.0.0.1:0 --keys keys.txt --tls-cert cert.pem --tls-key key.pem";
    let organiser = folder.start_tournament(&Vec::from_iter(flags.split(' ')));
    let [address, token] = organiser.invitation("guest").await;
    assert!(address.starts_with("https://"), "{address}");
    let bot = |key| {
        let token = ("CHAIN_REACTION_BOT_TOKEN", &*token);
        folder.start_with(
            &["bot", "--server", &address, "--tls-ca", "cert.pem", "--api-key", key, "--", "sh", "lines.sh"],
            &[token],
        )
    };
    bot("").fails_with("needs an API key").await;

    let _guest = bot(&key);

    assert_eq!(tally(&serde_json::from_str(&organiser.succeeds().await).unwrap(), "guest"), (2, 0));
}

#[tokio::test]
async fn an_embedded_server_is_opened_to_others_by_its_own_flags_alone() {
    let folder = Folder::with(file("", &[("other", "level = 1")]));
    // With the port taken, even a broken check would not get to listen.
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let elsewhere = format!("0.0.0.0:{}", taken.local_addr().unwrap().port());

    let arguments = ["tournament", "run", "t.toml", "--listen", &elsewhere];
    folder.start_with(&arguments, &[("CHAIN_REACTION_ANONYMOUS_ROLE", "play")]).fails_with("--anonymous-role").await;
    // The organiser has a key of its own, whatever others may do.
    assert_eq!(tally(&folder.results(&["--anonymous-role", "watch"]).await, "other"), (2, 0));
}

#[tokio::test]
async fn the_limit_on_open_files_is_raised_or_else_reported() {
    let folder = Folder::with("");
    let serve = |ulimit: &str| {
        let script = format!("{ulimit}; exec \"$0\" serve --listen 127.0.0.1:0 --db memory --max-connections 300 >&2");
        let mut command = Command::new("sh");
        folder.spawn(command.args(["-c", &script, env!("CARGO_BIN_EXE_chain-reaction")]), &[])
    };

    serve("ulimit -n 200").says("room for 72 connections").await;

    let server = serve("ulimit -Sn 64");
    let address = server.says("listening on ").await.replace("listening on ", "");
    let clients = [(); 100].map(|()| Client::new(&address));
    for client in &clients {
        client.ok(describe("2x2")).await;
    }
}

#[tokio::test]
async fn a_contestant_is_no_admin_of_an_embedded_server() {
    let folder = Folder::with(file("clock = '1h'", &[("guest", "remote = true")]));
    let organiser = folder.start_tournament(&["--listen", "127.0.0.1:0"]);
    let [address, _] = organiser.invitation("guest").await;

    let reset = Client::new(&address).call(ResetBotTokenRequest { name: "guest".into(), ..default() }).await;

    assert_refused(reset, ROLE_REQUIRED);
}
