//! Asks the reviewers of several passes at once. Each reply is saved as soon as it arrives.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::options::RoleAgents;
use super::underway::{Run, cost_of, is_shown, reader};
use crate::agents::{Agent, Answer, Question, Sandbox, Wrote};
use crate::error::{Problem, fault};
use crate::evidence::Subject;
use crate::evidence::edge::differences;
use crate::git::{FileChange, Snapshot};
use crate::review::Role;
use crate::review::reply::schema_for;
use crate::review::rounds::Turn;
use crate::review_runner::packet::prompt;
use crate::review_runner::replies::record;
use crate::review_runner::state::Review;
use crate::review_runner::validate::{ValidReply, validate};

/// Names one turn, so that a reply that took a while is not applied to another.
struct TurnId {
    role: Role,
    content: String,
}

impl TurnId {
    /// The pass that is still waiting for this turn's reply.
    fn waiting_pass(&self, review: &Review) -> Option<usize> {
        // The limit on calls is left aside: this call has been made.
        review.session.passes.iter().position(|pass| {
            !pass.approved
                && pass.content() == self.content
                && pass.turn_in_round(&review.facts) == Turn::Ask(self.role)
        })
    }
}

/// What the workers share.
struct Shared<'r, 'a> {
    run: &'r mut Run<'a>,
    /// The content of each pass that is being asked about.
    taken: HashSet<String>,
    has_failed: bool,
}

struct Task<'c> {
    turn_id: TurnId,
    agent: &'c Agent,
    heading: String,
    prompt: String,
    copy: ReadingCopy,
}

/// A reviewer's folder. Nobody may write to it, so one serves turn after turn while the content stays.
struct ReadingCopy {
    sandbox: Sandbox,
    changed: Vec<FileChange>,
    has_files: bool,
}

impl ReadingCopy {
    fn of(subject: &Subject, has_files: bool) -> Result<Self> {
        let content = if has_files {
            &subject.change.target
        } else {
            &Snapshot::Empty
        };
        Ok(Self {
            sandbox: Sandbox::for_reading(subject.repo, content, is_shown)?,
            changed: subject.files.clone(),
            has_files,
        })
    }
}

/// Returns when no pass waits for a reviewer. After a failure, replies under way are still taken in.
pub fn ask_reviewers(run: &mut Run, agents: &RoleAgents) -> Result<()> {
    let workers = agents.parallel().min(run.review.turns().len()).max(1);
    let shared = Mutex::new(Shared {
        run,
        taken: HashSet::new(),
        has_failed: false,
    });
    let results: Vec<Result<()>> = std::thread::scope(|scope| {
        let worker = || work(&shared, agents).inspect_err(|_| lock(&shared).has_failed = true);
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        handles
            .into_iter()
            .map(|handle| {
                handle
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    results.into_iter().collect()
}

fn lock<'m, 'r, 'a>(shared: &'m Mutex<Shared<'r, 'a>>) -> MutexGuard<'m, Shared<'r, 'a>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn work(shared: &Mutex<Shared>, agents: &RoleAgents) -> Result<()> {
    let mut spare = None;
    loop {
        let Some(task) = lock(shared).take(agents, spare)? else {
            return Ok(());
        };
        let schema = schema_for(task.turn_id.role);
        let question = Question {
            role: task.turn_id.role.name(),
            prompt: &task.prompt,
            schema: Some(&schema),
        };
        let answered = task
            .agent
            .ask_parsed(&question, &task.copy.sandbox, |text| {
                lock(shared).check_reply(&task.turn_id, text)
            });
        lock(shared).finish(&task, answered)?;
        spare = Some(task.copy);
    }
}

impl Shared<'_, '_> {
    fn take<'c>(
        &mut self,
        agents: &'c RoleAgents,
        spare: Option<ReadingCopy>,
    ) -> Result<Option<Task<'c>>> {
        if self.has_failed || self.run.stopped.is_some() {
            return Ok(None);
        }
        let review = &self.run.review;
        if review.session.calls_left(&review.facts) <= self.taken.len() {
            return Ok(None);
        }
        let free = review
            .turns()
            .into_iter()
            .find_map(|(position, turn)| match turn {
                Turn::Ask(role)
                    if role != Role::Developer
                        && !self.taken.contains(&review.pass(position).content()) =>
                {
                    Some((position, role, agents.get(role)?))
                }
                _ => None,
            });
        let Some((position, role, agent)) = free else {
            return Ok(None);
        };
        let pass = review.pass(position);
        let heading = self.run.heading(position, role, agent);
        (review.progress)(&format!("{heading}: reading"))?;
        let copy = match spare.filter(|copy| {
            copy.has_files == agent.sees_files() && copy.changed == review.subject.files
        }) {
            Some(copy) => copy,
            None => ReadingCopy::of(&review.subject, agent.sees_files())?,
        };
        self.taken.insert(pass.content());
        Ok(Some(Task {
            turn_id: TurnId {
                role,
                content: pass.content(),
            },
            agent,
            heading,
            prompt: prompt(review, position, role, reader(agent))?,
            copy,
        }))
    }

    /// `None` if the turn is gone, when asking again would be of no use.
    fn check_reply(&self, turn_id: &TurnId, text: &str) -> Result<Option<ValidReply>> {
        let review = &self.run.review;
        turn_id
            .waiting_pass(review)
            .map(|position| validate(review, position, turn_id.role, text))
            .transpose()
    }

    fn finish(
        &mut self,
        task: &Task,
        answered: Result<(Option<ValidReply>, Answer)>,
    ) -> Result<()> {
        let (review, role) = (&mut self.run.review, task.turn_id.role);
        let (reply, answer) = match answered {
            Ok(answered) => answered,
            Err(error) => {
                // A reviewer that wrote to its copy ends the round.
                if error.is::<Wrote>()
                    && role != Role::ExtremeAdversary
                    && let Some(position) = task.turn_id.waiting_pass(review)
                    && let Some(round) = review.session.passes[position].rounds.last_mut()
                {
                    round.voided = true;
                    review.save()?;
                }
                return Err(error);
            }
        };
        review.refresh()?;
        self.taken.remove(&task.turn_id.content);
        let Some((position, reply)) = task.turn_id.waiting_pass(review).zip(reply) else {
            let edited = differences(&task.copy.changed, &review.subject.files);
            let error = fault(
                format!("an edit during the review voids the round: {edited}"),
                "finish editing, then run the review again",
            );
            self.run.stopped = Some(Problem::from(&error));
            return review.save();
        };
        let (outcome, discarded) = (reply.describe(role), reply.discarded.clone());
        record(
            review,
            position,
            role,
            reply,
            Some(task.agent.name()),
            cost_of(&answer, &task.prompt),
        )?;
        discarded.iter().try_for_each(|cause| {
            (review.progress)(&format!("{}: threw out {cause}", task.heading))
        })?;
        self.run.report(&task.heading, &outcome, &answer)
    }
}
