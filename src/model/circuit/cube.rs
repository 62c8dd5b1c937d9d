//! Cubes, which are sets of bit vectors such as `1-0`, and their partition by Shannon expansion.

pub const MAX_CUBE_BITS: usize = 128;

/// The vectors that agree with `value` on the bits in `care`. The default holds every vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    care: u128,
    value: u128,
}

/// A cube that lies within each of `members`, and meets no other kind of cube.
pub(super) struct Part {
    pub cube: Cube,
    pub members: Vec<usize>,
}

fn all_bits(bits: usize) -> u128 {
    u128::MAX.checked_shr((MAX_CUBE_BITS - bits) as u32).unwrap_or(0)
}

impl Cube {
    /// Reads exactly `bits` characters, each `0`, `1` or `-`.
    pub fn parse(text: &str, bits: usize) -> Option<Self> {
        let push = |Self { care, value }, byte| match byte {
            b'0' | b'1' => Some(Self { care: care << 1 | 1, value: value << 1 | u128::from(byte - b'0') }),
            b'-' => Some(Self { care: care << 1, value: value << 1 }),
            _ => None,
        };
        (text.len() == bits && bits <= MAX_CUBE_BITS).then(|| text.bytes().try_fold(Self::default(), push))?
    }

    /// Reads exactly `bits` characters, each `0` or `1`.
    pub fn parse_vector(text: &str, bits: usize) -> Option<u128> {
        Self::parse(text, bits).filter(|cube| cube.free_bits(bits) == 0).map(|cube| cube.value)
    }

    pub(super) fn of_vector(vector: u128, bits: usize) -> Self {
        Self { care: all_bits(bits), value: vector }
    }

    pub fn text(self, bits: usize) -> String {
        let digit =
            |bit: usize| if self.care >> bit & 1 == 0 { '-' } else { ['0', '1'][(self.value >> bit & 1) as usize] };
        (0..bits).rev().map(digit).collect()
    }

    /// The cube holds two to this power vectors.
    pub(super) fn free_bits(self, bits: usize) -> usize {
        bits - self.care.count_ones() as usize
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let agree = (self.value ^ other.value) & self.care & other.care == 0;
        agree.then_some(Self { care: self.care | other.care, value: self.value | other.value })
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.intersection(other) == Some(other)
    }

    pub(super) fn holds(self, vector: u128) -> bool {
        vector & self.care == self.value
    }

    /// The vector of the cube that takes its free bits from `filling`.
    pub(super) fn filled(self, filling: u128, bits: usize) -> u128 {
        self.value | filling & !self.care & all_bits(bits)
    }

    pub(super) fn vectors(self, bits: usize) -> impl Iterator<Item = u128> {
        let free = all_bits(bits) & !self.care;
        let next = move |&part: &u128| (part != free).then(|| part.wrapping_sub(free) & free);
        std::iter::successors(Some(0), next).map(move |part| part | self.value)
    }

    /// Splits all vectors into disjoint parts, so that the vectors of a part lie in the same kinds of cube.
    /// Members are positions in `cubes`, in order, with one for each kind. `None` if `work` runs out.
    pub(super) fn partition(cubes: &[(Cube, usize)], work: &mut usize) -> Option<Vec<Part>> {
        let mut open = vec![Part { cube: Cube::default(), members: (0..cubes.len()).collect() }];
        let mut parts = Vec::new();
        while let Some(Part { cube, mut members }) = open.pop() {
            *work = work.checked_sub(members.len() + 1)?;
            // Once one cube of a kind covers the part, the others of that kind cannot matter.
            let covering = members.iter().filter(|&&at| cubes[at].0.contains(cube));
            let mut settled: Vec<_> = covering.map(|&at| (cubes[at].1, at)).collect();
            settled.sort_unstable();
            settled.dedup_by_key(|(kind, _)| *kind);
            members.retain(|&at| match settled.binary_search_by_key(&cubes[at].1, |&(kind, _)| kind) {
                Ok(found) => settled[found].1 == at,
                Err(_) => true,
            });
            let Some(bit) = most_cared_for(members.iter().map(|&at| cubes[at].0.care & !cube.care)) else {
                parts.push(Part { cube, members });
                continue;
            };
            for value in [bit, 0] {
                let cube = Cube { care: cube.care | bit, value: cube.value | value };
                let members = members.iter().copied().filter(|&at| cubes[at].0.intersection(cube).is_some()).collect();
                open.push(Part { cube, members });
            }
        }
        Some(parts)
    }
}

/// The bit that most of `masks` have. Splitting there copies the fewest cubes into both halves.
fn most_cared_for(masks: impl Iterator<Item = u128>) -> Option<u128> {
    let (mut counts, mut any) = ([0u32; MAX_CUBE_BITS], 0);
    for mut mask in masks {
        any |= mask;
        while mask != 0 {
            counts[mask.trailing_zeros() as usize] += 1;
            mask &= mask - 1;
        }
    }
    (0..MAX_CUBE_BITS - any.leading_zeros() as usize).max_by_key(|&bit| counts[bit]).map(|bit| 1 << bit)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_vector_lies_in_one_part_which_lists_the_kinds_that_hold_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let random_cube = |_| {
                let text: String = (0..5).map(|_| rng.choice(['0', '1', '-', '-']).unwrap()).collect();
                assert_eq!(Cube::parse(&text, 5).unwrap().text(5), text);
                (Cube::parse(&text, 5).unwrap(), rng.usize(..3))
            };
            let cubes: Vec<_> = (0..6).map(random_cube).collect();
            let mut seen = Vec::new();
            for part in Cube::partition(&cubes, &mut 10_000).unwrap() {
                let listed: BTreeSet<_> = part.members.iter().map(|&at| cubes[at].1).collect();
                assert_eq!(listed.len(), part.members.len());
                for vector in part.cube.vectors(5) {
                    let holding = cubes.iter().filter(|(cube, _)| cube.holds(vector)).map(|&(_, kind)| kind);
                    assert_eq!(listed, holding.collect());
                    seen.push(vector);
                }
            }
            seen.sort_unstable();
            assert_eq!(seen, (0..32).collect::<Vec<_>>());
        }
    }
}
