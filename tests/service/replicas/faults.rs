//! Players and watchers on three replicas, while replicas are killed and PostgreSQL crashes.
//!
//! `FAULT_TEST_ROUNDS` makes it longer, and `FAULT_TEST_SEED` chooses the faults, the moves and the replicas.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::harness::*;

const TABLES: u64 = 6;
const GAMES_A_CUP: u32 = 12;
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
            let read = self.call(GetGameRequest { game_id: table.id.clone() }, random.fork()).await.unwrap();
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

    async fn let_play(&self, random: &mut Rng) {
        let until = self.moves.get() + random.u64(MOVES_BETWEEN_FAULTS / 2..MOVES_BETWEEN_FAULTS * 3 / 2);
        eventually(async || (self.moves.get() >= until).then_some(())).await;
    }

    /// Each round kills two replicas and crashes the database, in any order, with a new tournament under way.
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
            cups.push(cup);

            let crash = random.usize(..3);
            for fault in 0..3 {
                self.let_play(&mut random).await;
                if fault == crash {
                    postgres.crash().await;
                    postgres.start().await;
                } else {
                    let launch = self.replicas.borrow_mut().swap_remove(random.usize(..3)).kill();
                    let restarted = launch.start().await;
                    self.replicas.borrow_mut().push(restarted);
                }
            }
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
    let balancer = Balancer { replicas: RefCell::new(postgres.database.replicas::<3>().await.into()), ..default() };

    let hosts = join_all((0..TABLES).map(|_| balancer.host(random.fork())));
    let (games, cups) = tokio::join!(hosts, balancer.wreak_havoc(&postgres, rounds, random.fork()));

    // A new replica has nothing in memory, so it tells what the database holds.
    let ([auditor], games) = (postgres.database.replicas().await, games.into_iter().flatten().collect::<Vec<_>>());
    for (table, events) in &games {
        assert_eq!(&auditor.events(table).await, events);
    }
    for cup in &cups {
        let numbers = patiently(auditor.finished_games(cup)).await.into_iter().map(|game| game.number);
        assert!(numbers.eq(1..=GAMES_A_CUP));
    }
    let (ladder, played) = (auditor.ok(ListBotsRequest::default()).await.bots, cups.len() as u32 * GAMES_A_CUP);
    assert_eq!(ladder.iter().map(|bot| bot.games).collect::<Vec<_>>(), [played; 2]);
    assert_eq!(auditor.count_listed().await, games.len() + played as usize);
    assert!(balancer.retries.get() > 0, "no call met a fault");
    println!("seed {seed}: {} games, {} moves, {} retries", games.len(), balancer.moves.get(), balancer.retries.get());
}
