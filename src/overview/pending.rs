//! Finds the requests that still matter: in each work tree, and on each branch that the default one lacks.

use anyhow::Result;

use crate::evidence::{Record, Refusal, Stored, Subject, WaiverRequest, folder_of};
use crate::gate::{self, Narrowing, requests};
use crate::git::{BranchTip, Change, ObjectId, Repo, Snapshot};
use crate::policy::Policy;
use crate::report::Finding;
use crate::text::shell_quote;

/// A request whose findings are still there.
pub struct Pending {
    pub request: Stored<WaiverRequest>,
    pub findings: Vec<Finding>,
    /// It names exactly the change that was judged.
    pub is_whole: bool,
    pub refusal: Option<Refusal>,
    pub policy: Policy,
}

/// The requests of one work tree or branch, and where the answers go.
pub struct Inbox<'a> {
    /// For people: a branch's name.
    pub name: String,
    pub requests: Vec<Pending>,
    pub work_tree: Option<&'a Repo>,
    /// `None` where the answers are only staged, as the requests are.
    pub branch: Option<Landing>,
}

/// Where a commit of answers goes.
pub struct Landing {
    pub parent: ObjectId,
    pub reference: String,
    /// Where the ref stands now; `None` if it does not exist yet.
    pub old: Option<ObjectId>,
    /// The command that publishes it.
    pub push: String,
}

/// This work tree and the others. A bare repository has only the others.
pub fn work_trees<'a>(repo: &'a Repo, others: &'a [Repo]) -> Vec<&'a Repo> {
    [repo]
        .into_iter()
        .chain(others)
        .filter(|tree| tree.root().is_ok())
        .collect()
}

pub fn inboxes<'a>(repo: &Repo, work_trees: &[&'a Repo]) -> Result<Vec<Inbox<'a>>> {
    let branches = repo.branch_tips()?;
    let mut inboxes = Vec::new();
    let mut checked_out = Vec::new();
    for work_tree in work_trees {
        checked_out.extend(work_tree.branch()?);
        inboxes.extend(of_work_tree(work_tree, &branches)?);
    }
    if let Some(default) = repo.likely_default_branch()? {
        for branch in &branches {
            let is_checked_out = branch.remote.is_none() && checked_out.contains(&branch.name);
            if is_checked_out
                || !has_requests(repo, &branch.tip)?
                || is_outdated(repo, branch, &branches)?
            {
                continue;
            }
            let landing = landing(repo, branch, &branches)?;
            let change = repo.range_change(default.tip.as_str(), landing.parent.as_str())?;
            let name = match &branch.remote {
                Some(remote) => format!("{remote}/{}", branch.name),
                None => branch.name.clone(),
            };
            let requests = pending_in(&gate::subject(repo, change)?)?;
            inboxes.push(Inbox {
                name,
                requests,
                work_tree: None,
                branch: Some(landing),
            });
        }
    }
    inboxes.retain(|inbox| !inbox.requests.is_empty());
    Ok(inboxes)
}

/// The requests about the uncommitted work, and those about the commits.
fn of_work_tree<'a>(repo: &'a Repo, branches: &[BranchTip]) -> Result<Vec<Inbox<'a>>> {
    let branch = repo.branch()?;
    let name = branch.clone().unwrap_or_else(|| "HEAD".to_owned());
    let mut inboxes = Vec::new();
    if !repo
        .root()?
        .join(folder_of(WaiverRequest::KIND).to_path_buf())
        .is_dir()
    {
        return Ok(inboxes);
    }
    let staged = gate::subject(repo, repo.staged_change()?)?;
    let mut uncommitted = pending_in(&staged)?;
    let own = branches
        .iter()
        .find(|known| known.remote.is_none() && Some(&known.name) == branch.as_ref());
    let mut others = vec![repo.worktree_change()?];
    match own {
        Some(own) if is_outdated(repo, own, branches)? => {}
        _ => others.extend(commits_of(repo)?),
    }
    let mut committed: Vec<Pending> = Vec::new();
    for change in others {
        let mut subject = gate::subject(repo, change)?;
        let is_committed = subject.change.is_committed();
        if is_committed {
            // A request about a refused push is staged, and so are the answers to it.
            subject
                .added_records
                .extend(staged.added_records.iter().cloned());
        }
        for pending in pending_in(&subject)? {
            let path = &pending.request.path;
            let mut known = uncommitted.iter().chain(&committed);
            // A grant of the staged change answers its request, whatever else lies in the work tree.
            if known.any(|known| known.request.path == *path)
                || pending.request.record.is_for_whole(&staged.files)
            {
                continue;
            }
            let is_in_head = repo.entry(&Snapshot::from(repo.head()), path)?.is_some();
            if is_committed && is_in_head && own.is_some() {
                committed.push(pending);
            } else {
                uncommitted.push(pending);
            }
        }
    }
    inboxes.push(Inbox {
        name: name.clone(),
        requests: uncommitted,
        work_tree: Some(repo),
        branch: None,
    });
    if let Some(own) = own {
        inboxes.push(Inbox {
            name,
            requests: committed,
            work_tree: Some(repo),
            branch: Some(landing(repo, own, branches)?),
        });
    }
    Ok(inboxes)
}

/// The branch as a whole, and then what its next push would send.
fn commits_of(repo: &Repo) -> Result<Vec<Change>> {
    let unpushed = repo.unpushed()?;
    Ok(unpushed
        .changes
        .into_iter()
        .chain(unpushed.latest)
        .collect())
}

pub fn pending_in(subject: &Subject) -> Result<Vec<Pending>> {
    let requests = requests::open_requests(subject)?;
    if requests.is_empty() || subject.files.is_empty() {
        return Ok(Vec::new());
    }
    let findings = gate::judge(subject, &Narrowing::default())?.findings;
    let is_granted = subject
        .waivers()?
        .iter()
        .any(|waiver| waiver.record.change == subject.files);
    let refusals = requests::refusals(subject)?;
    let mut pending = Vec::new();
    for request in requests.into_iter().rev() {
        let record = request.path.to_string();
        let is_named = |finding: &&Finding| {
            finding
                .request
                .as_ref()
                .is_some_and(|asked| asked.record == record)
        };
        let findings: Vec<Finding> = findings.iter().filter(is_named).cloned().collect();
        let is_whole = request.record.is_for_whole(&subject.files);
        // A change past one of the scan's limits has an error, and may have no finding.
        let is_for_a_limit = is_whole && !is_granted && request.record.findings.is_empty();
        if !findings.is_empty() || is_for_a_limit {
            let refusal = refusals.get(&request.path).cloned();
            pending.push(Pending {
                request,
                findings,
                is_whole,
                refusal,
                policy: subject.policy.clone(),
            });
        }
    }
    Ok(pending)
}

fn has_requests(repo: &Repo, tip: &ObjectId) -> Result<bool> {
    repo.has_folder(
        &Snapshot::Tree(tip.clone()),
        &folder_of(WaiverRequest::KIND),
    )
}

/// Whether another copy of the branch has all its commits. Of two equal copies, the local one serves.
fn is_outdated(repo: &Repo, branch: &BranchTip, all: &[BranchTip]) -> Result<bool> {
    for other in all
        .iter()
        .filter(|other| other.name == branch.name && other.remote != branch.remote)
    {
        let is_ahead = if other.tip == branch.tip {
            other.remote.is_none()
        } else {
            repo.is_ancestor(&branch.tip, &other.tip)?
        };
        if is_ahead {
            return Ok(true);
        }
    }
    Ok(false)
}

fn landing(repo: &Repo, branch: &BranchTip, all: &[BranchTip]) -> Result<Landing> {
    let name = &branch.name;
    let copies = || all.iter().filter(|other| other.name == *name);
    let remote = branch
        .remote
        .as_deref()
        .or_else(|| copies().find_map(|copy| copy.remote.as_deref()));
    let remote = remote.unwrap_or("origin");
    let push = |what: &str| format!("git push {} {}", shell_quote(remote), shell_quote(what));
    if branch.remote.is_none() || copies().all(|copy| copy.remote.is_some()) {
        return Ok(Landing {
            parent: branch.tip.clone(),
            reference: format!("refs/heads/{name}"),
            old: branch.remote.is_none().then(|| branch.tip.clone()),
            push: push(name),
        });
    }
    // The local branch of that name is somewhere else, and is not ours to move.
    let reference = format!("refs/crucible/answers/{remote}/{name}");
    let old = repo.find_commit(&reference)?;
    let parent = match &old {
        Some(old) if repo.is_ancestor(&branch.tip, old)? => old.clone(),
        _ => branch.tip.clone(),
    };
    let push = push(&format!("{reference}:refs/heads/{name}"));
    Ok(Landing {
        parent,
        reference,
        old,
        push,
    })
}
