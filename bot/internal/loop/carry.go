package loop

import (
	"cmp"
	"maps"
	"slices"

	"github.com/qaloop/qaloop/bot/internal/fingerprint"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
)

// onHead reports whether an entry is about the code at the head.
func (e *evaluation) onHead(entry *record.Entry) bool { return e.likeHead(entry.Commit) }

// sameCode reports whether what was said of one commit holds for the other. Two earlier heads are compared
// by what was learnt while one of them was the head.
func (e *evaluation) sameCode(a, b pull.SHA) bool {
	known := func(sha pull.SHA) pull.Fingerprint {
		return cmp.Or(e.record.Changes[sha].Fingerprint, e.pr.Facts.Fingerprints[sha])
	}
	return a == b || e.likeHead(a) && e.likeHead(b) || e.config.Verdicts.CarryOver && fingerprint.Same(known(a), known(b))
}

// likeHead reports whether a commit is the head or, under carry-over, makes the identical change. Sizes
// and trees come free with the snapshot, so most pushes are told apart without a request.
func (e *evaluation) likeHead(sha pull.SHA) bool {
	if sha == e.pr.Head || sha == "" || !e.config.Verdicts.CarryOver {
		return sha == e.pr.Head
	}
	var unknown pull.Size
	if size := e.record.Changes[sha].Size; size != unknown && e.pr.Size != unknown && size != e.pr.Size || e.changedSince(sha) {
		return false
	}
	return fingerprint.Same(e.fingerprint(sha), e.fingerprint(e.pr.Head))
}

// changedSince reports whether plain commits on top of sha have changed its files. With no merge among them
// the head has the same base, so its change is another.
func (e *evaluation) changedSince(sha pull.SHA) bool {
	commits := e.pr.Commits
	return e.plainSince(sha) && commits[len(commits)-1].Tree != commits[e.heads.byAncestry[sha]].Tree
}

// plainSince reports whether it is certain that the head is sha with further commits, none of them a merge.
func (e *evaluation) plainSince(sha pull.SHA) bool {
	i, listed := e.heads.byAncestry[sha]
	return listed && !e.pr.CommitsCut && e.pr.Commits[len(e.pr.Commits)-1].SHA == e.pr.Head &&
		!slices.ContainsFunc(e.pr.Commits[i+1:], func(commit pull.Commit) bool { return commit.Parents != 1 })
}

// fingerprint returns a commit's fingerprint from the record or the facts, or asks for it.
func (e *evaluation) fingerprint(sha pull.SHA) pull.Fingerprint {
	change := e.record.Changes[sha]
	if change.Fingerprint != "" {
		return change.Fingerprint
	}
	var known bool
	if change.Fingerprint, known = e.pr.Facts.Fingerprints[sha]; known {
		change.Base = e.pr.BaseBranch
		e.record.Changes[sha] = change
	} else if !slices.Contains(e.out.Needs.Fingerprints, sha) {
		e.out.Needs.Fingerprints = append(e.out.Needs.Fingerprints, sha)
	}
	return change.Fingerprint
}

// measureHead notes the head's size, and forgets what was measured against another base or is of no more use.
func (e *evaluation) measureHead() {
	wanted := map[pull.SHA]bool{e.pr.Head: true}
	for _, entry := range e.record.Log {
		wanted[entry.Commit] = true
	}
	changes := map[pull.SHA]record.Change{}
	maps.Copy(changes, e.record.Changes)
	maps.DeleteFunc(changes, func(sha pull.SHA, change record.Change) bool { return !wanted[sha] || change.Base != e.pr.BaseBranch })
	changes[e.pr.Head] = record.Change{Base: e.pr.BaseBranch, Size: e.pr.Size, Fingerprint: changes[e.pr.Head].Fingerprint}
	e.record.Changes = changes
}

// carriedNote explains an entry that holds for the head though it is about another commit.
func (e *evaluation) carriedNote(entry *record.Entry) string {
	if entry.Commit == e.pr.Head {
		return ""
	}
	return " It carries over to `" + e.pr.Head.Short() + "`, which makes the identical change."
}
