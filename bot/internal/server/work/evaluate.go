package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/reconcile"
	"github.com/qaloop/qaloop/bot/internal/server/queue"
	"github.com/qaloop/qaloop/bot/internal/server/store"
	"github.com/qaloop/qaloop/bot/internal/server/view"
)

func evaluation(installation int64, n note) queue.Entry {
	return entry(kindEvaluate, n.Wake.Ref.String(), installation, n)
}

func parseRef(subject string) (pull.Ref, error) {
	repo, digits, _ := strings.Cut(subject, "#")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return pull.Ref{}, fmt.Errorf("the task names no pull request: %w", err)
	}
	return pull.Ref{Repo: parseRepo(repo), Number: number}, nil
}

// merge joins what a task has gathered into one note. Of the kept entries, only the observations still matter.
func merge(ref pull.Ref, task *queue.Task) (note, error) {
	notes, err := readNotes(slices.Concat(task.Kept, task.Entries))
	if err != nil {
		return note{}, err
	}
	all := note{Wake: pull.Wake{Ref: ref, Routine: true}}
	for i, n := range notes {
		all.Wake.Observations.Add(n.Wake.Observations)
		if i < len(task.Kept) {
			continue
		}
		all.Wake.Routine = all.Wake.Routine && n.Wake.Routine
		all.Wake.Sender = cmp.Or(n.Wake.Sender, all.Wake.Sender)
		all.Wake.Head = cmp.Or(n.Wake.Head, all.Wake.Head)
		all.UpdatedAt = later(all.UpdatedAt, n.UpdatedAt)
	}
	return all, nil
}

func (r *run) reconciler() reconcile.Reconciler {
	return reconcile.Reconciler{Forge: r.account.client, Frugal: true, Fallback: r.orgConfig, Fleet: storedFleet{r}}
}

func (r *run) evaluate(ctx context.Context) error {
	ref, err := parseRef(r.subject)
	if err != nil {
		return err
	}
	n, err := merge(ref, r.task)
	if err != nil {
		return err
	}
	begun := time.Now()
	result, err := r.reconciler().Run(ctx, n.Wake)

	if !result.Recorded && !reflect.ValueOf(n.Wake.Observations).IsZero() {
		r.keep = n.payload()
	}
	if result.PR == nil && errors.Is(err, forge.ErrNotFound) {
		return errors.Join(err, r.DB.ForgetPull(ctx, ref))
	}
	// Agents may have started even though a later write failed.
	if err = errors.Join(err, r.saveRuns(ctx, result)); errors.Is(err, forge.ErrNoToken) && result.PR == nil {
		return err // the installation may be gone, and nothing of it is to be stored anew
	} else if err != nil {
		return errors.Join(err, r.DB.NotePull(ctx, ref, r.task.Installation), view.SaveUnfinished(ctx, r.DB, result))
	}
	r.log = r.log.With("head", result.Head.Short(), "state", result.Status.State, "writes", len(result.Writes))
	return r.save(ctx, result, store.Pull{
		Ref: ref, Installation: r.task.Installation, Open: !result.PR.Closed,
		Head: result.Head, State: result.Status.State, Description: result.Status.Description,
		Attempt: result.Attempt, Escalated: result.Escalated, Issue: result.Issue,
		EvaluatedAt: begun, UpdatedAt: n.UpdatedAt,
	})
}

// save stores what an evaluation found, for the sweeps and the console.
func (r *run) save(ctx context.Context, result reconcile.Result, now store.Pull) error {
	before, err := r.DB.Pull(ctx, now.Ref)
	if err != nil {
		return err
	}
	if err := r.DB.SavePull(ctx, now); err != nil {
		return err
	}
	err = errors.Join(r.watchCited(ctx, result), view.Save(ctx, r.DB, result), r.noticeRename(ctx, result.PR))
	if err != nil || len(result.Writes) == 0 {
		return err
	}
	return r.tellSharers(ctx, before, now)
}
