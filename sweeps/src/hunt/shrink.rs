//! Finds what a breach needs, and then the smallest trial that still has it.
//!
//! A smaller trial may fail for another reason. So ordinary content in the same format is the
//! control: if it passes, the content is to blame, and it must go on passing at every step.

use std::time::Instant;

use twinproof::{ClipPair, Format, Layout, MemoryPair, Result};
use twinproof_fixtures::sketch::{Sketch, edit};

use super::Trial;
use super::referee::{Breach, Referee};
use super::space::{self, Space};

/// A shrink stops after this many runs of the backend, or this many luma samples.
const MOST_RUNS: usize = 400;
const MOST_SAMPLES: usize = 30_000_000;

/// What a breach needs. Breaches that need the same are taken for one fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trigger {
    pub is_failure: bool,
    /// Whether ordinary content passes in the same format.
    pub needs_content: bool,
    pub options: Vec<&'static str>,
    /// The least depth that shows it.
    pub depth: u32,
}

impl Trigger {
    /// Options and depth can tip special content over the same edge, so there they tell nothing new.
    pub fn covers(&self, later: &Self) -> bool {
        let asks_no_more =
            self.depth <= later.depth && self.options.iter().all(|o| later.options.contains(o));
        (self.is_failure, self.needs_content) == (later.is_failure, later.needs_content)
            && if self.needs_content { asks_no_more } else { self == later }
    }
}

pub struct Shrinker<'a> {
    referee: Referee<'a>,
    pub trial: Trial,
    pub breach: Breach,
    pub trigger: Trigger,
    deadline: Option<Instant>,
    runs: usize,
    samples: usize,
}

impl<'a> Shrinker<'a> {
    /// Takes the few steps that find the trigger.
    pub fn triage(
        referee: Referee<'a>,
        (trial, breach): (Trial, Breach),
        space: &Space,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let (is_failure, depth) = (breach.is_failure(), trial.clips.format().depth());
        let trigger = Trigger { is_failure, needs_content: false, options: Vec::new(), depth };
        let mut this = Self { referee, trial, breach, trigger, deadline, runs: 0, samples: 0 };
        // Another fault's breach on the control would hide what the options do, so they go first.
        for option in space.free_options() {
            let spec = space::without(&this.trial.spec, option);
            if spec != this.trial.spec
                && !this.attempt(Trial { spec, clips: this.trial.clips.clone() })?
            {
                this.trigger.options.push(option.name());
            }
        }
        this.trigger.needs_content = !this.attempt(this.trial.with_ordinary_content()?)?;
        let old = this.trial.clips.format();
        for depth in Format::DEPTHS.into_iter().filter(|&depth| depth < old.depth()) {
            if this.recut([0, 0], [old.width(), old.height()], old.layout(), depth)? {
                this.trigger.depth = depth;
                break;
            }
        }
        Ok(this)
    }

    pub fn shrink(&mut self) -> Result<()> {
        self.drop_frames()?;
        while self.crop(0)? | self.crop(1)? {}
        let old = self.trial.clips.format();
        let sides = [old.width(), old.height()];
        if old.layout() != Layout::Yuv420 {
            self.recut([0, 0], sides, Layout::Yuv420, old.depth())?;
        }
        if self.trigger.needs_content {
            self.blank(sides)?;
        }
        Ok(())
    }

    /// Whether the shrink ended for want of time or runs.
    pub fn is_spent(&self) -> bool {
        self.runs >= MOST_RUNS
            || self.samples >= MOST_SAMPLES
            || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    fn drop_frames(&mut self) -> Result<()> {
        for step in halvings(self.trial.clips.frames().len() - 1) {
            for from_start in [false, true] {
                let frames = self.trial.clips.frames();
                if step < frames.len() {
                    let kept =
                        if from_start { &frames[step..] } else { &frames[..frames.len() - step] };
                    self.attempt_clips(MemoryPair::new(kept.to_vec())?)?;
                }
            }
        }
        Ok(())
    }

    /// Cuts powers of two from either end, which keeps a side's residues for as long as it can.
    fn crop(&mut self, axis: usize) -> Result<bool> {
        let sides = |format: Format| [format.width(), format.height()];
        let mut has_shrunk = false;
        for step in halvings(sides(self.trial.clips.format())[axis] - 1) {
            for offset in [0, step] {
                let old = self.trial.clips.format();
                let (mut corner, mut size) = ([0, 0], sides(old));
                (corner[axis], size[axis]) = (offset, size[axis].saturating_sub(step));
                has_shrunk |= self.recut(corner, size, old.layout(), old.depth())?;
            }
        }
        Ok(has_shrunk)
    }

    /// Greys the chroma, and then ever thinner strips.
    fn blank(&mut self, sides: [usize; 2]) -> Result<()> {
        let whole = sides.map(|side| 0..side);
        let mut areas = vec![(1..3, whole.clone())];
        for (parts, axis) in [2, 4, 8].into_iter().flat_map(|parts| [(parts, 0), (parts, 1)]) {
            for part in 0..parts {
                let mut strip = whole.clone();
                strip[axis] = sides[axis] * part / parts..sides[axis] * (part + 1) / parts;
                areas.push((0..3, strip));
            }
        }
        for (planes, area) in areas {
            if self.is_spent() {
                break;
            }
            let clips = edit::blank(&self.trial.clips, planes, area)?;
            if clips.frames() != self.trial.clips.frames() {
                self.attempt_clips(clips)?;
            }
        }
        Ok(())
    }

    fn recut(
        &mut self,
        corner: [usize; 2],
        [width, height]: [usize; 2],
        layout: Layout,
        depth: u32,
    ) -> Result<bool> {
        match Format::new(width, height, layout, depth) {
            Ok(format) if self.trial.spec.check(format).is_ok() && !self.is_spent() => {
                self.attempt_clips(edit::cut(&self.trial.clips, corner, format)?)
            }
            _ => Ok(false),
        }
    }

    fn attempt_clips(&mut self, clips: MemoryPair) -> Result<bool> {
        self.attempt(Trial { spec: self.trial.spec.clone(), clips })
    }

    /// Takes `candidate` if it breaks the contract in the same way.
    fn attempt(&mut self, candidate: Trial) -> Result<bool> {
        if self.is_spent() {
            return Ok(false);
        }
        let Some(breach) = self.run(&candidate) else { return Ok(false) };
        let shape = |trial: &Trial| (trial.clips.format(), trial.clips.frames().len());
        let needs_control = self.trigger.needs_content && shape(&candidate) != shape(&self.trial);
        if needs_control && self.run(&candidate.with_ordinary_content()?).is_some() {
            return Ok(false);
        }
        (self.trial, self.breach) = (candidate, breach);
        Ok(true)
    }

    fn run(&mut self, trial: &Trial) -> Option<Breach> {
        self.runs += 1;
        self.samples += trial.samples();
        self.referee
            .breach(trial, false)
            .filter(|found| found.is_failure() == self.trigger.is_failure)
    }
}

impl Trial {
    pub(super) fn with_ordinary_content(&self) -> Result<Self> {
        let clips = Sketch::ordinary(self.clips.format(), self.clips.frames().len()).paint()?;
        Ok(Self { spec: self.spec.clone(), clips })
    }
}

/// The powers of two up to `most`, from the largest.
fn halvings(most: usize) -> impl Iterator<Item = usize> {
    (0..usize::BITS - most.leading_zeros()).rev().map(|bits| 1 << bits)
}
