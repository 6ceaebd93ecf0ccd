//! What every store must do. Each test gets two handles on one database, as two servers would have them.

use futures_util::future::join_all;

use super::*;
use crate::engine::{Cell, Step};
use crate::game::{Action, Game, Labels, Plan, Secret};
use crate::server::paging::PageRequest;
use crate::tournament::{self, Entrant, Progress};

macro_rules! contract {
    ($($test:ident),+ $(,)?) => {
        mod memory {$(
            #[tokio::test]
            async fn $test() {
                let store = super::SqliteStore::in_memory().unwrap();
                super::$test(&store, &store.twin()).await;
            }
        )+}

        mod file {$(
            #[tokio::test]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                let store = super::SqliteStore::open(&folder.path().join("games.db")).unwrap();
                super::$test(&store, &store.twin()).await;
            }
        )+}

        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs PostgreSQL: use tests/run"]
            async fn $test() {
                let (one, other) = super::replicas().await;
                super::$test(&one, &other).await;
            }
        )+}
    };
}

contract! {
    a_game_reads_back_and_its_id_is_taken_once,
    of_racing_appends_one_lands_with_its_header,
    long_logs_read_back_whole_and_take_no_sequence_twice,
    a_deleted_game_is_gone_and_its_key_is_not_used_again,
    listings_filter_and_page_and_leave_out_unlisted_games,
    what_is_due_follows_the_header,
    expiry_takes_only_idle_games_and_walks_past_the_others,
    the_play_clock_gains_short_gaps_only,
    the_play_clock_stands_still_for_a_while_after_an_outage,
    bots_keep_their_names_tokens_and_sightings,
    of_racing_tournament_writes_one_lands_whole,
    tournaments_that_share_bots_lose_no_rating,
}

async fn replicas() -> (PostgresStore, PostgresStore) {
    let server = std::env::var("TEST_POSTGRES_URL").expect("tests/postgres.sh sets this");
    let (client, connection) = tokio_postgres::connect(&server, tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    let name = format!("contract_{}", uuid::Uuid::new_v4().simple());
    client.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
    let url = format!("{server}?dbname={name}").parse().unwrap();
    tokio::try_join!(PostgresStore::open(&url, 8), PostgresStore::open(&url, 8)).unwrap()
}

const IDLE: Due = Due { engine_turn: false, deadline_ms: None };

fn secret(number: u8) -> Secret {
    Secret([number; 16])
}

/// With one move played, at 1000 ms.
fn game_with(number: u8, change: impl FnOnce(&mut Plan)) -> NewGame {
    let mut plan = Plan::new("3x3".parse().unwrap(), Vec::new(), Labels::new()).unwrap();
    change(&mut plan);
    let setup = Setup::new(plan.clone(), &plan.credentials(secret(number), u64::MAX), u64::MAX, 1, 1000);
    let game = Game::create(secret(number).game_id(), setup, &[Step::Move(Cell::new(0, 0))]).unwrap();
    let (state, join_codes) = (game.state(), vec![(Player::from_index(1), Digest([number; 32]))]);
    let header = Header { standing: state.standing(), due: IDLE };
    NewGame { id: state.id.clone(), setup: state.setup.clone(), header, log: game.log().to_vec(), join_codes }
}

fn game(number: u8) -> NewGame {
    game_with(number, |_| {})
}

fn entry(sequence: u32, at_ms: u64) -> Entry {
    let action = Action::Move(Player::from_index(1), Cell::new(1, 1));
    Entry { sequence, ply: sequence - 1, at_ms, clock_ms: Some(7), credit_ms: sequence % 2, action }
}

fn standing(status: Status) -> Standing {
    Standing { status, ..game(0).header.standing }
}

fn bot(name: &str, token: u8) -> NewBot {
    NewBot { name: name.into(), token: Digest([token; 32]), creator: Caller::with_key(&token.to_string()) }
}

async fn list(store: &dyn Store, keys: &[GameKey], filter: GameFilter, limit: u32) -> Vec<GameSummary> {
    let found = store.summaries(keys.iter().rev().map(|key| key.0).collect(), filter, limit).await.unwrap();
    found.into_iter().map(|listed| listed.summary.unwrap()).collect()
}

async fn add(store: &dyn Store, game: NewGame) -> GameKey {
    store.create(game).await.unwrap().unwrap()
}

async fn a_game_reads_back_and_its_id_is_taken_once(one: &dyn Store, other: &dyn Store) {
    let zoe = || game_with(1, |plan| plan.seats[0].name = "Zoë \"\\ 🎲".into());
    let created = join_all([one, other, one, other].map(|store| store.create(zoe()))).await;
    let [key] = created.into_iter().filter_map(Result::unwrap).collect::<Vec<_>>()[..] else { panic!("not one") };

    let stored = other.load(zoe().id).await.unwrap().unwrap();

    assert_eq!((stored.key, &stored.setup.plan, stored.setup.salt), (key, &zoe().setup.plan, u64::MAX));
    assert_eq!(stored.log, zoe().log);
    assert_eq!(other.find_seat(Digest([1; 32])).await.unwrap(), Some((key, zoe().id, Player::from_index(1))));
    assert!(other.load(game(2).id).await.unwrap().is_none());
    assert_eq!(other.find_seat(Digest([2; 32])).await.unwrap(), None);
}

async fn of_racing_appends_one_lands_with_its_header(one: &dyn Store, other: &dyn Store) {
    let keys = join_all((0..20).map(|number| add(one, game(number)))).await;
    let race = async |store: &dyn Store, key, racer: u64| {
        let due = Due { engine_turn: false, deadline_ms: Some(racer) };
        store.append(key, entry(3, racer), None, Some(due)).await.unwrap().then_some((key, racer))
    };

    // In opposite orders, to provoke a deadlock.
    let forwards = keys.iter().flat_map(|&key| [(one, key, 1), (one, key, 2)]);
    let backwards = keys.iter().rev().flat_map(|&key| [(other, key, 3), (other, key, 4)]);
    let won = join_all(forwards.chain(backwards).map(|(store, key, racer)| race(store, key, racer))).await;

    let deadlines = one.next_deadlines(100).await.unwrap();
    for (number, &key) in (0..).zip(&keys) {
        let [&(_, winner)] = won.iter().flatten().filter(|won| won.0 == key).collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!(other.entries(key, 2).await.unwrap(), Some(vec![entry(3, winner)]));
        assert_eq!(other.entries(key, 3).await.unwrap(), Some(Vec::new()));
        assert!(deadlines.contains(&(game(number).id, winner)));
    }
}

async fn long_logs_read_back_whole_and_take_no_sequence_twice(one: &dyn Store, other: &dyn Store) {
    let keys = join_all((0..100).map(|number| add(one, game(number)))).await;
    let append_to_all = async |store: &dyn Store, sequence| {
        let appends = keys.iter().map(|&key| store.append(key, entry(sequence, sequence.into()), None, None));
        join_all(appends).await.iter().filter(|landed| *landed.as_ref().unwrap()).count()
    };

    // Enough to fill SQLite's tail twice.
    for sequence in 3..25 {
        assert_eq!(append_to_all(one, sequence).await, 100);
        assert_eq!((append_to_all(other, sequence).await, append_to_all(other, 3).await), (0, 0));
        let listed = list(other, &keys, GameFilter::default(), 100).await;
        let latest: Vec<_> = listed.iter().map(|game| (game.ply, game.updated_ms)).collect();
        assert_eq!(latest, [(sequence - 1, sequence.into()); 100]);
    }

    let log: Vec<_> = (3..25).map(|sequence| entry(sequence, sequence.into())).collect();
    for key in keys {
        assert_eq!(other.entries(key, 2).await.unwrap().unwrap(), log);
    }
}

async fn a_deleted_game_is_gone_and_its_key_is_not_used_again(one: &dyn Store, other: &dyn Store) {
    let key = add(one, game(1)).await;

    assert!(!other.delete(key, Some(1)).await.unwrap());
    assert!(other.delete(key, None).await.unwrap());

    assert!(one.load(game(1).id).await.unwrap().is_none());
    assert_eq!(one.find_seat(Digest([1; 32])).await.unwrap(), None);
    let again = add(one, game(1)).await;
    assert!(again.0 > key.0);
    let (gone, there) =
        tokio::join!(one.append(key, entry(3, 0), None, None), one.append(again, entry(3, 0), None, None));
    assert_eq!((gone.unwrap(), there.unwrap()), (false, true));
    let (gone, there) = tokio::join!(one.entries(key, 0), one.entries(again, 0));
    assert_eq!((gone.unwrap(), there.unwrap().unwrap().len()), (None, 2));
}

async fn listings_filter_and_page_and_leave_out_unlisted_games(one: &dyn Store, other: &dyn Store) {
    let labels = |names: &str| names.chars().map(|name| (name.into(), "x".into())).collect::<Labels>();
    let mut keys = Vec::new();
    for (number, names) in (0..).zip(["ab", "a", "ab", "", "ab"]) {
        keys.push(
            add(one, game_with(number, |plan| (plan.labels, plan.unlisted) = (labels(names), number == 4))).await,
        );
    }
    assert!(one.append(keys[2], entry(3, 5000), Some(standing(Status::Finished)), None).await.unwrap());

    let filtered = |status, names| GameFilter { status, labels: labels(names), player: None };
    let numbers = async |filter, limit| {
        let found = list(other, &keys, filter, limit).await;
        found.iter().filter_map(|found| (0..5).find(|&number| game(number).id == found.id)).collect::<Vec<_>>()
    };
    assert_eq!(numbers(filtered(None, ""), 9).await, [3, 2, 1, 0]);
    assert_eq!(numbers(filtered(None, "a"), 2).await, [2, 1]);
    assert_eq!(numbers(filtered(None, "ab"), 9).await, [2, 0]);
    assert_eq!(numbers(filtered(Some(Status::Running), "ab"), 9).await, [0]);
    let in_index = async |index, before: usize, limit| {
        let found = other.game_keys(index, keys[before].0, limit).await.unwrap();
        found.iter().filter_map(|found| keys.iter().position(|key| key.0 == *found)).collect::<Vec<_>>()
    };
    assert_eq!(in_index(GameIndex::Listed, 3, 2).await, [2, 1]);
    assert_eq!(in_index(GameIndex::Status(Status::Running), 4, 9).await, [3, 1, 0]);
    assert_eq!(in_index(GameIndex::Label("b".into(), "x".into()), 4, 9).await, [2, 0]);
    let finished = list(other, &keys, filtered(Some(Status::Finished), "b"), 9).await;
    let finished: Vec<_> = finished.iter().map(|game| (game.ply, game.updated_ms, game.standing.status)).collect();
    assert_eq!(finished, [(2, 5000, Status::Finished)]);
    let live = other.count_live_games().await.unwrap();
    assert_eq!((live.total, live.by_creator), (4, [(Caller::default(), 4)].into()));
}

async fn what_is_due_follows_the_header(one: &dyn Store, other: &dyn Store) {
    let mut keys = Vec::new();
    for (number, deadline_ms) in [(0, 30), (1, 10), (2, 20)] {
        let mut game = game(number);
        game.header.due = Due { engine_turn: true, deadline_ms: Some(deadline_ms) };
        keys.push(add(one, game).await);
    }

    one.append(keys[0], entry(3, 0), Some(standing(Status::Running)), None).await.unwrap();
    one.append(keys[1], entry(3, 0), None, Some(IDLE)).await.unwrap();

    assert_eq!(other.next_deadlines(5).await.unwrap(), [(game(2).id, 20), (game(0).id, 30)]);
    assert_eq!(other.engine_turns(None, 1).await.unwrap(), [(keys[0], game(0).id)]);
    assert_eq!(other.engine_turns(Some(keys[0]), 5).await.unwrap(), [(keys[2], game(2).id)]);
}

async fn expiry_takes_only_idle_games_and_walks_past_the_others(one: &dyn Store, other: &dyn Store) {
    start(one, cup(one, 1).await, &[0], &[]).await;
    let changes = [
        (5000, None, None),
        (1000, Some(standing(Status::Finished)), None),
        (1000, None, Some(Due { engine_turn: true, deadline_ms: None })),
        (1000, None, Some(Due { engine_turn: false, deadline_ms: Some(1) })),
        (4999, None, None),
    ];
    for (number, (at_ms, standing, due)) in (1..).zip(changes) {
        one.append(add(one, game(number)).await, entry(3, at_ms), standing, due).await.unwrap();
    }
    add(one, game_with(6, |plan| plan.unlisted = true)).await;

    let walk = async |status, idle_since_ms| {
        let (mut expiry, mut gone) = (Expiry { status, idle_since_ms, after: None, limit: 2 }, Vec::new());
        loop {
            let Expired { games, next } = other.expire(expiry).await.unwrap();
            gone.extend((0..7).filter(|&number| games.contains(&game(number).id)));
            expiry.after = next;
            if next.is_none() {
                return gone;
            }
        }
    };
    assert_eq!(walk(Status::Running, 1000).await, [0; 0]);
    assert_eq!(walk(Status::Running, 5000).await, [5, 6]);
    assert_eq!(walk(Status::Finished, 5000).await, [2]);
    assert_eq!(one.count_live_games().await.unwrap().total, 4);
}

async fn the_play_clock_gains_short_gaps_only(one: &dyn Store, other: &dyn Store) {
    let tick = async |store: &dyn Store, now_ms, gap_ms| {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        store.tick(now_ms, OutageRule { gap_ms, ..OutageRule::default() }).await.unwrap().clock_ms
    };
    assert_eq!(tick(one, 1_000_000, 60_000).await, 0);

    let gained = tick(other, 1_000_020, 60_000).await;

    assert!((20..=60_000).contains(&gained), "{gained}");
    assert_eq!(tick(one, 1_000_040, 10).await, gained);
}

async fn the_play_clock_stands_still_for_a_while_after_an_outage(one: &dyn Store, other: &dyn Store) {
    let tick = async |store: &dyn Store, now_ms, gap_ms, most_pause_ms| {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        store.tick(now_ms, OutageRule { gap_ms, least_pause_ms: 0, most_pause_ms }).await.unwrap()
    };
    assert_eq!(tick(one, 1_000_000, 60_000, 10).await, Tick { clock_ms: 0, pause_ms: 10 });
    let resumed = tick(other, 1_000_020, 60_000, 10).await;
    assert!(resumed.clock_ms >= 10 && resumed.pause_ms == 0, "{resumed:?}");

    let rule = OutageRule { gap_ms: 0, least_pause_ms: 600_000, most_pause_ms: 900_000 };
    tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    assert_eq!(one.tick(1_000_040, rule).await.unwrap(), Tick { pause_ms: 600_000, ..resumed });
    // Neither a tick in good time nor a shorter outage ends the pause.
    for paused in [tick(other, 1_000_060, 60_000, 10).await, tick(one, 1_000_080, 0, 10).await] {
        assert!(paused.clock_ms == resumed.clock_ms && (1..600_000).contains(&paused.pause_ms), "{paused:?}");
    }
}

async fn bots_keep_their_names_tokens_and_sightings(one: &dyn Store, other: &dyn Store) {
    for (name, token) in [("bo", 1), ("Zoë", 2), ("bo", 3), ("cy", 1), ("B0", 4)] {
        one.register_bot(bot(name, token)).await.unwrap();
    }
    one.mark_seen(vec![("bo".into(), None)], LastSeen { at_ms: 5, clock_ms: 6 }).await.unwrap();

    let ladder = other.ladder(0, 5, false).await.unwrap();
    let bots: Vec<_> =
        ladder.iter().map(|bot| (&*bot.name, bot.seen.map(|seen| (seen.at_ms, seen.clock_ms)))).collect();
    assert_eq!(bots, [("Zoë", None), ("bo", Some((5, 6)))]);
    assert_eq!(other.find_lookalike("B0".into()).await.unwrap().as_deref(), Some("bo"));
    let BotCounts { total, own } = other.count_bots(bot("", 1).creator).await.unwrap();
    assert_eq!((total, own), (2, 1));
    assert_eq!(other.ladder(1, 5, false).await.unwrap()[0].name, "bo");
    assert_eq!(other.bot_named("bo".into()).await.unwrap().unwrap().token, Some(Digest([1; 32])));
    assert_eq!(other.bot_with_token(Digest([2; 32])).await.unwrap().unwrap().name, "Zoë");
    assert!(other.bot_with_token(Digest([3; 32])).await.unwrap().is_none());
    assert!(other.bot_named("bo\0".into()).await.unwrap().is_none());
}

const RUNNING: Progress = Progress { status: tournament::Status::Running, running: 0, finished: 0, total: 2 };

async fn cup(store: &dyn Store, number: u8) -> TournamentKey {
    let entrant = |name: &str| Entrant::new(name.into(), None);
    let plan = tournament::Plan::new("cup".into(), "3x3".parse().unwrap(), vec![entrant("ada"), entrant("bo")]);
    let (plan, id) = (tournament::Plan { forbid_analysis: true, ..plan }, secret(number).tournament_id());
    let progress = Progress::before_start(&plan);
    let setup = tournament::Setup {
        plan,
        created_ms: 1,
        salt: 2,
        organiser_token: Digest([0; 32]),
        bot_tokens: vec![],
        creator: Caller::with_key("org"),
    };
    store.create_tournament(id.clone(), setup, progress).await.unwrap();
    store.load_tournament(id).await.unwrap().unwrap().0
}

fn write(sequence: u32, entries: usize) -> TournamentWrite {
    let entry = tournament::Entry { at_ms: 9, action: tournament::Action::Status(RUNNING.status) };
    TournamentWrite::new(sequence, vec![entry; entries], RUNNING)
}

/// Writes an entry for each game.
async fn start(store: &dyn Store, key: TournamentKey, games: &[u8], bots: &[&str]) -> bool {
    let started = games.iter().map(|&number| (game(number), bots.iter().map(|&bot| bot.into()).collect())).collect();
    store.append_to_tournament(key, TournamentWrite { started, ..write(1, games.len()) }).await.unwrap()
}

async fn of_racing_tournament_writes_one_lands_whole(one: &dyn Store, other: &dyn Store) {
    one.register_bot(bot("ada", 1)).await.unwrap();
    let (key, id) = (cup(one, 1).await, secret(1).tournament_id());
    assert_eq!(cup(other, 1).await, key);
    assert!(
        other.active_tournaments().await.unwrap().is_empty()
            && other.tournaments_forbidding_analysis().await.unwrap().is_empty()
    );

    let (short, long) = tokio::join!(start(one, key, &[1], &["ada"]), start(other, key, &[2, 3], &["ada"]));

    assert_ne!(short, long);
    let games = if short { vec![game(1).id] } else { vec![game(2).id, game(3).id] };
    assert_eq!(other.games_of_bot("ada".into()).await.unwrap(), games);
    assert_eq!(other.count_live_games().await.unwrap().total, games.len() as i64);
    assert!(!start(other, key, &[4, 5, 6], &[]).await);
    assert_eq!(other.tournament_entries(key, 0, 9).await.unwrap(), write(1, games.len()).entries);
    let [active] = &other.active_tournaments().await.unwrap()[..] else { panic!("not one") };
    assert_eq!((&active.id, &active.creator), (&id, &Caller::with_key("org")));
    assert_eq!(other.tournament_lengths(vec![TournamentKey(99), key]).await.unwrap(), [0, games.len() as u32]);
    assert_eq!(other.tournaments_forbidding_analysis().await.unwrap(), std::slice::from_ref(&id));
    assert!(other.takes_new_games().await.unwrap());
    let listed =
        other.list_tournaments(PageRequest { before: Some(cup(one, 2).await.0), size: 9 }).await.unwrap().items;
    assert_eq!(
        listed.iter().map(|cup| (&cup.id, &*cup.name, cup.progress)).collect::<Vec<_>>(),
        [(&id, "cup", RUNNING)]
    );

    let game = one.load(games[0].clone()).await.unwrap().unwrap().key;
    for (store, sequence, count) in [(one, 2, 1), (other, 2, 2), (one, 4, 1), (other, 2, 0), (other, 4, 2)] {
        assert_eq!(store.count_illegal_move(game, "ada".into(), sequence).await.unwrap(), count);
    }
    let finished = games.iter().map(|game| (game.clone(), Vec::new())).collect();
    assert!(
        one.append_to_tournament(key, TournamentWrite { finished, ..write(games.len() as u32 + 1, 1) }).await.unwrap()
    );
    assert_eq!(other.games_of_bot("ada".into()).await.unwrap(), []);
}

async fn tournaments_that_share_bots_lose_no_rating(one: &dyn Store, other: &dyn Store) {
    let play = async |store: &dyn Store, number| {
        let key = cup(store, number).await;
        for sequence in 1..=10 {
            let finished = vec![(game(0).id, vec![("level 1".into(), 2), ("level 2".into(), 1)]); 2];
            assert!(store.append_to_tournament(key, TournamentWrite { finished, ..write(sequence, 1) }).await.unwrap());
        }
    };

    tokio::join!(play(one, 1), play(other, 2));

    let rate = |skills: Vec<_>, _| tournament::ladder::rate(&[(skills[0], 2), (skills[1], 1)]);
    let expected = (0..40).fold(vec![Default::default(); 2], rate);
    let ladder = one.ladder(0, 5, false).await.unwrap();
    let ladder: Vec<_> = ladder.iter().map(|bot| (&*bot.name, bot.games, bot.skill)).collect();
    assert_eq!(ladder, [("level 2", 40, expected[1]), ("level 1", 40, expected[0])]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn a_replica_hears_of_the_writes_of_another() {
    let (one, other) = replicas().await;
    let (game_key, cup_key) = (add(&one, game(1)).await, cup(&one, 1).await);
    let mut changes = other.sharing().unwrap().changes.subscribe();
    let mut unheard = vec![Change::Game(game(1).id), Change::Tournament(secret(1).tournament_id())];

    // It misses whatever is sent before it has begun to listen.
    for sequence in 1..1000 {
        one.append(game_key, entry(sequence + 2, 0), None, None).await.unwrap();
        one.append_to_tournament(cup_key, write(sequence, 1)).await.unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        while let Ok(heard) = changes.try_recv() {
            unheard.retain(|change| *change != heard);
        }
        if unheard.is_empty() {
            return;
        }
    }
    panic!("it never heard of {unheard:?}");
}
