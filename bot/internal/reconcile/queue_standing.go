package reconcile

import (
	"context"
	"errors"
	"fmt"

	"github.com/qaloop/qaloop/bot/internal/loop"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/render"
)

// A standing is the status that a queued pull request gives a merge group.
type standing struct {
	number int
	status pull.Status
	// self is the account that qaloop speaks as, if the pull request could be read.
	self pull.Login
}

// groupStandings returns, for each entry, the worst standing up to it; among equals, the one that stops the
// queue first. A pull request that cannot be read stands as an error, which is also returned. The one whose
// snapshot is known keeps this run's decision.
func (r *run) groupStandings(ctx context.Context, queue pull.Queue, known *pull.Snapshot) ([]standing, error) {
	standings := make([]standing, len(queue))
	var failure error
	for i, entry := range queue {
		switch {
		case failure != nil:
			standings[i] = standings[i-1] // nothing is worse
			continue
		case known != nil && known.Ref.Number == entry.Number:
			standings[i] = standingOf(entry, r.ownClaim())
		default:
			standings[i], failure = r.decideEntry(ctx, entry)
		}
		if i == 0 {
			continue
		}
		if ahead := standings[i-1]; ahead.status.State != pull.Success && loop.Severity(ahead.status.State) >= loop.Severity(standings[i].status.State) {
			standings[i] = ahead
		}
	}
	return standings, failure
}

// decideEntry decides a queued pull request without writing.
func (r *run) decideEntry(ctx context.Context, entry pull.QueueEntry) (standing, error) {
	wake := pull.Wake{Ref: pull.Ref{Repo: r.wake.Ref.Repo, Number: entry.Number}}
	if entry.Number == r.wake.Ref.Number {
		wake.Observations = r.wake.Observations
	}
	pr, decision, err := r.decide(ctx, wake)
	if err != nil {
		status := pull.Status{State: pull.Error, Description: loop.Unread(err.Error()).Brief}
		return standing{number: entry.Number, status: named(entry.Number, status)}, fmt.Errorf("read %s: %w", wake.Ref, err)
	}
	if decision.Cause() == loop.Overridden && !recorded(decision) {
		decision.Reasons = []loop.Reason{{State: pull.Pending, Brief: "The override is not on record yet. If this lasts, comment /qa recheck."}}
	}
	return standingOf(entry, loop.Claim{PR: pr, Decision: decision}), nil
}

// recorded reports whether the summary already holds every maintainer's decision that d rests on.
func recorded(d loop.Decision) bool {
	return d.Summary != nil && (&run{decision: d, posted: d.Summary.Body}).overrideOnRecord()
}

func standingOf(entry pull.QueueEntry, claim loop.Claim) standing {
	pr := claim.PR
	s := standing{number: entry.Number, self: pr.Self, status: statusOf([]loop.Claim{claim}, "")}
	switch {
	case pr.Head != entry.Head:
		// What was decided is not what the group holds.
		s.status.State, s.status.Description = pull.Pending, "Its head moved after it joined the queue. Add it to the queue again."
	case pr.Merged || s.status.State == pull.Success:
		// This names no other pull request, so it stays true as those ahead are merged.
		s.status = pull.Status{State: pull.Success, Description: fmt.Sprintf("#%d and all that is ahead of it in the queue may merge.", entry.Number), URL: pr.URL}
		return s
	}
	s.status = named(entry.Number, s.status)
	return s
}

// named says which pull request a status is about.
func named(number int, status pull.Status) pull.Status {
	status.Description = render.Description(fmt.Sprintf("#%d: %s", number, status.Description), "")
	return status
}

func unreadGroup(cause error) pull.Status {
	if inner := errors.Unwrap(cause); inner != nil {
		cause = inner // the status has no room for the operation's name
	}
	brief := "Could not tell what this group holds; queue the pull request again. Cause: " + cause.Error()
	return pull.Status{State: pull.Error, Description: render.Description(brief, "")}
}
