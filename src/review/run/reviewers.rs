//! Asks the reviewers of several passes at once. Each reply is saved as soon as it arrives.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::{Cast, Run, is_code};
use crate::agents::{Agent, Answer, Question, Sandbox, Wrote};
use crate::error::{Problem, fault};
use crate::evidence::Subject;
use crate::evidence::edge::differences;
use crate::git::{FileChange, Snapshot};
use crate::review::desk::{Heard, Ticket};
use crate::review::reply::schema_for;
use crate::review::role::Role;
use crate::review::rounds::Turn;

/// What the workers share.
struct Floor<'r, 'a> {
    run: &'r mut Run<'a>,
    /// The content of each pass that is being asked about.
    taken: HashSet<String>,
    has_failed: bool,
}

struct Task<'c> {
    ticket: Ticket,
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
            sandbox: Sandbox::for_reading(subject.repo, content, is_code)?,
            changed: subject.files.clone(),
            has_files,
        })
    }
}

impl Run<'_> {
    /// Returns when no pass waits for a reviewer. After a failure, replies under way are still taken in.
    pub(super) fn ask_reviewers(&mut self, cast: &Cast) -> Result<()> {
        let workers = cast.parallel().min(self.desk.turns().len()).max(1);
        let floor = Mutex::new(Floor {
            run: self,
            taken: HashSet::new(),
            has_failed: false,
        });
        let results: Vec<Result<()>> = std::thread::scope(|scope| {
            let worker = || work(&floor, cast).inspect_err(|_| lock(&floor).has_failed = true);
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
}

fn lock<'m, 'r, 'a>(floor: &'m Mutex<Floor<'r, 'a>>) -> MutexGuard<'m, Floor<'r, 'a>> {
    floor.lock().unwrap_or_else(PoisonError::into_inner)
}

fn work(floor: &Mutex<Floor>, cast: &Cast) -> Result<()> {
    let mut spare = None;
    loop {
        let Some(task) = lock(floor).take(cast, spare)? else {
            return Ok(());
        };
        let schema = schema_for(task.ticket.role);
        let question = Question {
            role: task.ticket.role.name(),
            prompt: &task.prompt,
            schema: Some(&schema),
        };
        let answered = task
            .agent
            .ask_parsed(&question, &task.copy.sandbox, |text| {
                lock(floor).hear(&task.ticket, text)
            });
        lock(floor).finish(&task, answered)?;
        spare = Some(task.copy);
    }
}

impl Floor<'_, '_> {
    fn take<'c>(&mut self, cast: &'c Cast, spare: Option<ReadingCopy>) -> Result<Option<Task<'c>>> {
        if self.has_failed || self.run.stopped.is_some() {
            return Ok(None);
        }
        let desk = &self.run.desk;
        let free = desk
            .turns()
            .into_iter()
            .find_map(|(position, turn)| match turn {
                Turn::Ask(role)
                    if role != Role::Developer
                        && !self.taken.contains(&desk.pass(position).content()) =>
                {
                    Some((position, role, cast.get(role)?))
                }
                _ => None,
            });
        let Some((position, role, agent)) = free else {
            return Ok(None);
        };
        let pass = desk.pass(position);
        let heading = self.run.heading(position, role, agent);
        (desk.progress)(&format!("{heading}: reading"))?;
        let copy = match spare.filter(|copy| {
            copy.has_files == agent.sees_files() && copy.changed == desk.subject.files
        }) {
            Some(copy) => copy,
            None => ReadingCopy::of(&desk.subject, agent.sees_files())?,
        };
        self.taken.insert(pass.content());
        Ok(Some(Task {
            ticket: Ticket {
                role,
                content: pass.content(),
            },
            agent,
            heading,
            prompt: desk.prompt(position, role)?,
            copy,
        }))
    }

    /// `None` if the turn is gone, when asking again would be of no use.
    fn hear(&self, ticket: &Ticket, text: &str) -> Result<Option<Heard>> {
        let desk = &self.run.desk;
        desk.holder_of(ticket)
            .map(|position| desk.hear(position, ticket.role, text))
            .transpose()
    }

    fn finish(&mut self, task: &Task, answered: Result<(Option<Heard>, Answer)>) -> Result<()> {
        let (desk, role) = (&mut self.run.desk, task.ticket.role);
        let (heard, answer) = match answered {
            Ok(answered) => answered,
            Err(error) => {
                if error.is::<Wrote>() && role != Role::ExtremeAdversary {
                    desk.void(&task.ticket)?;
                }
                return Err(error);
            }
        };
        desk.refresh()?;
        self.taken.remove(&task.ticket.content);
        let Some((position, heard)) = desk.holder_of(&task.ticket).zip(heard) else {
            let edited = differences(&task.copy.changed, &desk.subject.files);
            let error = fault(
                format!("an edit during the review voids the round: {edited}"),
                "finish editing, then run the review again",
            );
            self.run.stopped = Some(Problem::from(&error));
            return desk.save();
        };
        let (outcome, discarded) = (heard.describe(role), heard.discarded.clone());
        desk.record(position, role, heard, Some(task.agent.name()))?;
        discarded.iter().try_for_each(|cause| {
            (desk.progress)(&format!("{}: threw out {cause}", task.heading))
        })?;
        self.run.report(&task.heading, &outcome, &answer)
    }
}
