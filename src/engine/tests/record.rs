use chain_reaction_engine::{Record, Step};
use fastrand::Rng;

use crate::{player, random};

const SAVED: &str = include_str!("../../../tests/data/record-v1.txt");

#[test]
fn random_games_round_trip_with_any_names_and_labels() {
    let rng = &mut Rng::with_seed(9);
    let texts = ["", " padded ", "two\nlines\r", "\"quoted\" \\", "# not a comment", "名前", "winner A", "\u{2028}"];
    for _ in 0..100 {
        let mut record = Record::new(random::start(rng, 7)).unwrap();
        record.set_name(player(2), rng.choice(texts).unwrap()).unwrap();
        record.set_label(rng.choice(texts).unwrap(), rng.choice(texts).unwrap());
        while let Some(mover) = record.position().to_move().filter(|_| rng.u32(..100) != 0) {
            let cell = random::legal_move(rng, record.position());
            record.push(if rng.u32(..50) == 0 { Step::Resign(mover) } else { Step::Move(cell) }).unwrap();
        }
        assert_eq!(record.to_string().parse(), Ok(record));
    }
}

#[test]
fn a_saved_record_of_version_1_opens_whole() {
    let record: Record = SAVED.parse().unwrap();
    assert_eq!(record.position().to_string(), "4x4 .2A1C./1A.../..../...1C players=3 winner=A out=B,C");
    assert_eq!((record.name(player(1)), record.labels()["event"].as_str()), (Some("Ada Z"), "friday night"));
    assert_eq!(record.to_string(), SAVED);
}

#[test]
fn it_reads_records_as_people_save_and_type_them() {
    let typed = "# Friday\nChain-Reaction  Record 1\nSTART 4x4 players=3\nname 1 Ada Z\nname c \"Zoë\"\n\
                 label event friday night\n\n1.0,0\t(0, 1)  0 , 2\n4. 0,0 3,3\nResign 3";
    let windows = format!("\u{feff}{}", SAVED.replace('\n', " \r\n"));
    for text in [typed, &windows, &SAVED.replace('\n', "\r")] {
        assert_eq!(text.parse::<Record>().unwrap().to_string(), SAVED);
    }
}

#[test]
fn a_fault_is_named_by_line_and_move() {
    for (from, to, expected) in [
        ("record 1", "record 2", "line 1: this release reads records of version 1"),
        ("chain-reaction record 1\n", "", "line 1: a record begins with"),
        ("4x4", "4x1", "line 2: start: a board has 2 to 64 rows"),
        ("turn=A", "winner=A out=B,C", "line 2: start: a game cannot start from a finished position"),
        ("name C", "name D", "line 4: player 4 is not in the game"),
        ("name C", "name A", "line 4: player 1 is named twice"),
        ("night\"", "night", "line 5: \"\\\"friday night\" needs a closing quote"),
        ("3. 0,2", "3. 0,1", "line 8: move 3: cell (0,1) belongs to player 2"),
        ("3. 0,2", "3. 0,258", "line 8: move 3: expected row,col"),
        ("3. 0,2\n", "", "line 8: move 3 is numbered 4"),
        ("resign C", "resign B", "line 11: player 2 is not in the game"),
        ("resign C\n", "", "line 11: player 1 has not won after move 5"),
        ("winner A", "winner C", "line 12: the moves make player 1 the winner"),
        ("winner A", "1,1", "line 12: move 6: the game is over"),
    ] {
        let message = SAVED.replace(from, to).parse::<Record>().unwrap_err().to_string();
        assert!(message.starts_with(expected), "{to}: {message}");
    }
}
