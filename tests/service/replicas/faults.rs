//! Players, watchers, the standing ladder and corrections on three replicas, while replicas are killed and PostgreSQL crashes.
//!
//! `FAULT_TEST_ROUNDS` makes it longer, and `FAULT_TEST_SEED` chooses the faults, the moves and the replicas.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::harness::*;

const TABLES: u64 = 6;
const GAMES_A_CUP: u32 = 12;
const LADDER_BOTS: [&str; 3] = ["ada", "bo", "cy"];
const MOVES_BETWEEN_FAULTS: u64 = 40;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// What a load balancer and a client's retries make of the replicas.
#[derive(Default)]
struct Balancer {
    replicas: RefCell<Vec<Server>>,
    moves: Cell<u64>,
    retries: Cell<u64>,
    is_closing: Cell<bool>,
}

impl Balancer {
    fn any(&self, random: &mut Rng) -> Client {
        Client::clone(random.choice(&*self.replicas.borrow()).unwrap())
    }

    /// Whether it was the fault of an outage. A broken connection gives no reason.
    async fn excuses(&self, status: &Status) -> bool {
        let is_outage = status.code() == Code::Unavailable || status.get_details_error_info().is_none();
        if is_outage {
            self.retries.set(self.retries.get() + 1);
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        is_outage
    }

    async fn call<C: Call + Clone>(&self, request: C, mut random: Rng) -> Result<C::Reply, Status> {
        patiently(async {
            loop {
                match self.any(&mut random).call(request.clone()).await {
                    Err(status) if self.excuses(&status).await => {}
                    answer => return answer,
                }
            }
        })
        .await
    }

    /// Two players race for every move. Returns the cells that were acknowledged.
    async fn play(&self, table: &Table, mut random: Rng) -> Vec<(u32, u32)> {
        let (mut game, mut acknowledged) = (table.created.clone(), Vec::new());
        while !game.legal_moves.is_empty() {
            random.shuffle(&mut game.legal_moves);
            let racers = game.legal_moves.iter().take(2).map(|&index| {
                let (cell, random) = (game.cell_at(index), random.fork());
                let request = table.host_move(cell).at_ply(game.ply());
                async move { self.call(request, random).await.map(|moved| (cell, moved)) }
            });
            let (cell, moved) = assert_one_wins(join_all(racers).await, PLY_PASSED);
            game = moved.game.unwrap();
            acknowledged.push(cell);
            self.moves.set(self.moves.get() + 1);
            let read =
                self.call(GetGameRequest { game_id: table.id.clone(), ..default() }, random.fork()).await.unwrap();
            assert_eq!(read.game.unwrap().notation, game.notation, "a read missed an acknowledged move");
        }
        acknowledged
    }

    /// Resumes on any replica whenever its stream breaks.
    async fn watch(&self, table: &Table, mut random: Rng) -> Vec<Event> {
        let mut events = Vec::new();
        loop {
            let request = StreamEventsRequest { after_sequence: events.len() as u32, ..watch(table) };
            let mut watcher = self.call(request, random.fork()).await.unwrap();
            loop {
                match watcher.next().await {
                    Ok(Some(event)) => events.push(event),
                    Ok(None) => return events,
                    Err(status) if self.excuses(&status).await => break,
                    Err(status) => panic!("{status:?}"),
                }
            }
        }
    }

    /// Plays one watched game after another. Returns each with its events.
    async fn host(&self, mut random: Rng) -> Vec<(Table, Vec<Event>)> {
        let mut games = Vec::new();
        while !self.is_closing.get() {
            let clock = random.bool().then_some(Clock { initial_ms: 3_600_000, ..default() });
            let request = NewGameRequest { request_id: request_id(), clock, ..game("4x4 players=3") };
            let table = Table::from(self.call(request, random.fork()).await.unwrap());
            let (acknowledged, events, seen_by_another) = tokio::join!(
                self.play(&table, random.fork()),
                self.watch(&table, random.fork()),
                self.watch(&table, random.fork()),
            );
            let played: Vec<_> = events.iter().filter_map(Event::as_move).map(|it| it.cell.unwrap().pair()).collect();
            assert_eq!(played, acknowledged);
            assert!(events.iter().map(|event| event.sequence).eq(1..=events.len() as u32), "a gap in {events:?}");
            assert_eq!(events, seen_by_another);
            games.push((table, events));
        }
        games
    }

    /// Plays on the ladder for ever, through any replica.
    async fn climb(&self, name: &str, mut random: Rng) {
        let registration = RegisterBotRequest { name: name.into(), request_id: request_id() };
        let token = self.call(registration, random.fork()).await.unwrap().token;
        loop {
            let request = StreamTurnsRequest { token: token.clone(), ladder: true, ..default() };
            let mut stream = self.call(request, random.fork()).await.unwrap();
            while let Ok(Some(message)) = stream.message().await {
                let Some(stream_turns_response::Item::Turn(BotGame { game: Some(game), .. })) = message.item else {
                    continue;
                };
                let cell = cell(game.cell_at(*random.choice(&game.legal_moves).unwrap()));
                let request = MoveRequest {
                    game_id: game.id,
                    token: token.clone(),
                    cell,
                    ply: game.ply,
                    player: None,
                    ..default()
                };
                // An outage may have lasted longer than a game waits for a bot.
                let _ = self.call(request, random.fork()).await;
            }
        }
    }

    /// Follows every result for ever, and resumes on any replica.
    async fn tally(&self, results: &RefCell<Vec<GameResult>>, mut random: Rng) {
        loop {
            let after_sequence = results.borrow().last().map_or(0, |result| result.sequence);
            let mut stream = self.call(StreamResultsRequest { after_sequence }, random.fork()).await.unwrap();
            while let Ok(Some(message)) = stream.message().await {
                if let Some(stream_results_response::Item::Result(result)) = message.item {
                    results.borrow_mut().push(result);
                }
            }
        }
    }

    /// Replays a game that is running or finished, if one has begun.
    async fn replay_a_game(&self, cup: &Cup, mut random: Rng) {
        let request = ListTournamentGamesRequest { tournament_id: cup.id.clone(), ..default() };
        if let Some(game) = self.call(request, random.fork()).await.unwrap().games.iter().rev().nth(random.usize(..3)) {
            self.call(cup.replay(&[&game.game_id]), random.fork()).await.unwrap();
        }
    }

    async fn let_play(&self, random: &mut Rng) {
        let until = self.moves.get() + random.u64(MOVES_BETWEEN_FAULTS / 2..MOVES_BETWEEN_FAULTS * 3 / 2);
        eventually(async || (self.moves.get() >= until).then_some(())).await;
    }

    /// Each round kills two replicas and crashes the database, in any order, with a new tournament under way and
    /// a correction to it in flight.
    async fn wreak_havoc(&self, postgres: &Postgres, rounds: u64, mut random: Rng) -> Vec<Cup> {
        let mut cups = Vec::new();
        for _ in 0..rounds {
            let bots = [built_in("one"), Entrant { level: 2, ..built_in("two") }];
            let request = create(TournamentSettings { concurrency: 2, ..settings(bots, GAMES_A_CUP) });
            let created =
                self.call(CreateTournamentRequest { request_id: request_id(), ..request }, random.fork()).await;
            let created = created.unwrap();
            let cup = Cup { id: created.tournament.unwrap().id, token: created.organiser_token };
            self.call(cup.start(), random.fork()).await.unwrap();

            let crash = random.usize(..3);
            for fault in 0..3 {
                self.let_play(&mut random).await;
                let (delay, victim) = (Duration::from_millis(random.u64(..40)), random.usize(..3));
                let strike = async {
                    tokio::time::sleep(delay).await;
                    if fault == crash {
                        postgres.crash().await;
                        postgres.start().await;
                    } else {
                        let launch = self.replicas.borrow_mut().swap_remove(victim).kill();
                        let restarted = launch.start().await;
                        self.replicas.borrow_mut().push(restarted);
                    }
                };
                tokio::join!(self.replay_a_game(&cup, random.fork()), strike);
            }
            cups.push(cup);
        }
        self.let_play(&mut random).await;
        self.is_closing.set(true);
        cups
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: use tests/run"]
async fn every_acknowledged_move_is_there_once_and_every_watcher_saw_the_same() {
    let (seed, rounds) = (setting("FAULT_TEST_SEED", 1), setting("FAULT_TEST_ROUNDS", 2));
    let (postgres, mut random) = (Postgres::new().await, Rng::with_seed(seed));
    let launch = || {
        postgres.database.launch().flag("--ladder", "3x3").flag("--ladder-pause", "50ms").flag("--ladder-clock", "1h")
    };
    let balancer = Balancer { replicas: RefCell::new(join_all((0..3).map(|_| launch().start())).await), ..default() };

    let results = RefCell::new(Vec::new());
    let mut tally = Box::pin(balancer.tally(&results, random.fork()));
    let climbers = join_all(LADDER_BOTS.map(|name| balancer.climb(name, random.fork())));
    let hosts = join_all((0..TABLES).map(|_| balancer.host(random.fork())));
    let (games, cups) = tokio::select! {
        played = async { tokio::join!(hosts, balancer.wreak_havoc(&postgres, rounds, random.fork())) } => played,
        _ = async { tokio::join!(climbers, &mut tally) } => unreachable!(),
    };

    // A new replica has nothing in memory, so it tells what the database holds.
    let ([auditor], games) = (postgres.database.replicas().await, games.into_iter().flatten().collect::<Vec<_>>());
    for (table, events) in &games {
        assert_eq!(&auditor.events(table).await, events);
    }
    for cup in &cups {
        patiently(auditor.finished_games(cup)).await;
        assert_eq!(auditor.games_of(cup).await.iter().filter(|game| !game.aborted).count(), GAMES_A_CUP as usize);
    }
    let listed = end_the_ladder(&auditor).await;
    let count = |is_wanted: fn(&GameSummary) -> bool| listed.iter().filter(|game| is_wanted(game)).count();
    let (struck, on_the_ladder) = (count(|game| game.struck_reason.is_some()), count(|game| game.ladder));
    assert_eq!(count(|game| game.tournament_id.is_empty()), games.len());
    each_game_is_rated_once(&auditor, &listed).await;

    tokio::select! {
        () = tally => {}
        () = eventually(async || (results.borrow().len() >= listed.len() + struck).then_some(())) => {}
    }
    let results = results.take();
    let streamed: BTreeSet<_> = results.iter().map(|result| &result.game.as_ref().unwrap().id).collect();
    assert_eq!((results.len(), streamed), (listed.len() + struck, listed.iter().map(|game| &game.id).collect()));
    assert!(on_the_ladder > 0 && count(|game| !game.ladder && (game.aborted || game.struck_reason.is_some())) > 0);
    assert!(balancer.retries.get() > 0, "no call met a fault");
    println!(
        "seed {seed}: {} games, {} moves, {} retries, {on_the_ladder} ladder games, {struck} struck",
        games.len(),
        balancer.moves.get(),
        balancer.retries.get()
    );
}

/// Bans its bots and cancels their pairs. Returns every game, once none is running.
async fn end_the_ladder(server: &Server) -> Vec<GameSummary> {
    for name in LADDER_BOTS {
        server.ok(UpdateBotRequest { name: name.into(), banned: Some(true), ..default() }).await;
    }
    let mut settled = 0;
    eventually(async || {
        let (mut games, mut request) = (Vec::new(), ListGamesRequest { page_size: 100, ..default() });
        while games.is_empty() || !request.page_token.is_empty() {
            let page = server.ok(request.clone()).await;
            request.page_token = page.next_page_token;
            games.extend(page.games);
        }
        let pairs = games.iter().filter(|game| game.ladder).map(|game| game.tournament_id.clone()).take(12);
        for tournament_id in pairs {
            // It is refused if the pair has finished.
            let _ =
                server.call(CancelTournamentRequest { tournament_id, abort_running_games: true, ..default() }).await;
        }
        // A pair that was being made during the ban needs a moment to show.
        tokio::time::sleep(Duration::from_millis(500)).await;
        let is_still = games.iter().all(|game| game.status() == GameStatus::Finished);
        let state =
            if is_still { games.len() + games.iter().filter(|game| game.struck_reason.is_some()).count() } else { 0 };
        (std::mem::replace(&mut settled, state) == state && is_still).then_some(games)
    })
    .await
}

async fn each_game_is_rated_once(server: &Server, games: &[GameSummary]) {
    let mut expected = BTreeMap::<_, Vec<_>>::new();
    for game in
        games.iter().filter(|game| !game.tournament_id.is_empty() && !game.aborted && game.struck_reason.is_none())
    {
        for seat in &game.seats {
            let name = if seat.level > 0 { format!("level {}", seat.level) } else { seat.name.clone() };
            expected.entry(name).or_default().push(game.id.clone());
        }
    }
    for bot in server.ok(ListBotsRequest { show_hidden: true, ..default() }).await.bots {
        let (history, mut expected) = (server.history(&bot.name).await, expected.remove(&bot.name).unwrap_or_default());
        assert!(history.iter().rev().map(|change| change.games).eq(1..=bot.games), "{bot:?}: {history:?}");
        let mut rated: Vec<_> = history.into_iter().map(|change| change.game_id).collect();
        rated.sort();
        expected.sort();
        assert_eq!(rated, expected, "{}", bot.name);
    }
    assert_eq!(expected, BTreeMap::new());
}
