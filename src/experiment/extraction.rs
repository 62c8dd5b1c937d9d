//! Reads the test case off a solved game.
//!
//! Positions forget where their states came from, so the walk carries the real tags beside them.

use rustc_hash::FxHashMap;

use super::game::{Game, PositionId};
use super::knowledge::{Point, Split};
use super::test_case::Assembly;
use super::{Limit, Node, NodeId, TestCase};
use crate::model::{InputId, OutputId, StateId};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    game: usize,
    position: PositionId,
    /// With labels for tags. Empty where the start does not matter.
    tagged: Vec<Point>,
}

enum Visit {
    Enter(Place),
    /// The nodes for these outputs are the last ones made.
    Leave(Option<Place>, InputId, Vec<OutputId>),
}

/// Plays each game to its end, and then the next from there. The first must be solved; the others are solved as needed.
pub(super) fn test_case(games: &mut [&mut Game<'_>]) -> Result<TestCase, Limit> {
    let (rules, mut account) = (games[0].rules, games[0].meter.account());
    let tagged = if rules.tracks_origins() { rules.start(&rules.search.from) } else { Vec::new() };
    let mut visits = vec![Visit::Enter(Place { game: 0, position: games[0].root(), tagged })];
    let (mut assembly, mut made, mut split) = (Assembly::default(), Vec::<NodeId>::new(), Split::default());
    let mut known: FxHashMap<Place, NodeId> = FxHashMap::default();
    // Until the machine makes a choice, each start has one path, so no tagged set comes twice.
    let mut may_repeat = !rules.tracks_origins();
    while let Some(visit) = visits.pop() {
        let place = match visit {
            Visit::Enter(place) => place,
            Visit::Leave(place, input, outputs) => {
                let children = made.drain(made.len() - outputs.len()..).rev();
                let node = assembly.add(Node::Send { input, next: outputs.into_iter().zip(children).collect() });
                known.extend(place.map(|place| (place, node)));
                made.push(node);
                continue;
            }
        };
        if let Some(&node) = known.get(&place) {
            made.push(node);
            continue;
        }
        let game = &games[place.game];
        if let Some(edge) = game[place.position].best {
            let mut tagged = Vec::new();
            if rules.tracks_origins() {
                game.rules.step(&place.tagged, edge.input, &mut split).expect("the game has taken this step");
                tagged.extend(split.parts().map(|(_, set)| set.to_vec()));
                may_repeat |= tagged.iter().map(Vec::len).sum::<usize>() > place.tagged.len();
            }
            let (mut tagged, branches, index) = (tagged.into_iter(), game.branches(edge), place.game);
            let kept = if may_repeat { size_of_val(&*place.tagged) } else { 0 };
            account.store(2 * size_of::<Place>() + kept + 2 * size_of_val(branches));
            game.meter.check_memory()?;
            let outputs = branches.iter().map(|branch| branch.0).collect();
            visits.push(Visit::Leave(may_repeat.then_some(place), edge.input, outputs));
            let child = |position| Place { game: index, position, tagged: tagged.next().unwrap_or_default() };
            visits.extend(game.children(edge).map(child).map(Visit::Enter));
        } else if let Some(following) = games.get_mut(place.game + 1) {
            let position = following.position(&place.tagged);
            following.solve(position)?;
            visits.push(Visit::Enter(Place { game: place.game + 1, position, ..place }));
        } else {
            let set = if rules.tracks_origins() { &place.tagged } else { games[place.game].set(place.position) };
            let mut answers: Vec<StateId> = set.iter().map(|&point| rules.answer(point)).collect();
            answers.sort_unstable();
            answers.dedup();
            made.push(assembly.add(Node::Leaf(answers.into())));
        }
    }
    Ok(assembly.finish())
}
