package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/qaloop/qaloop/bot/internal/forge"
	"github.com/qaloop/qaloop/bot/internal/pull"
)

// A merge group's status has several writers that are not in step: the group's own run, and the run of
// each pull request in it. Two rules keep a stale success from standing. A pull request's run looks at its
// groups after it has written its record, and whoever writes success reads everything again afterwards.

// RunGroup reports on a merge group's commit the worst result among its pull requests, and writes nothing
// else. The result's Ref is the pull request that the status names, and has no number if it names none.
func (r Reconciler) RunGroup(ctx context.Context, group pull.Group) (Result, error) {
	g := r.begin(pull.Wake{Ref: pull.Ref{Repo: group.Repo}})
	g.result.Head = group.Head
	if err := g.reconcileGroup(ctx, group); err != nil {
		return g.result, fmt.Errorf("%s: %w", group, err)
	}
	return g.result, nil
}

func (r *run) reconcileGroup(ctx context.Context, group pull.Group) error {
	members, err := r.Forge.Members(ctx, group)
	over, isOver := errors.AsType[*forge.GroupOverError](err)
	switch {
	case isOver && over.Status != nil:
		// The event is late, and the commit may be on the base branch by now.
		r.result.Status = over.Status.Status
		return nil
	case isOver:
		r.result.Status = unreadGroup(err)
		return r.failGroup(ctx, group.Head, r.result.Status)
	case err != nil:
		r.result.Status = unreadGroup(err)
		return errors.Join(err, r.failGroup(ctx, group.Head, r.result.Status))
	}
	worst, err := r.settleGroups(ctx, members, len(members)-1)
	r.result.Ref.Number, r.result.Status = worst.number, worst.status
	return err
}

// readQueue returns the queue as far as its last group, and this pull request's place in it. The queue is
// empty if no group holds the pull request.
func (r *run) readQueue(ctx context.Context) (queue pull.Queue, own int, err error) {
	if r.pr == nil || !r.pr.Queued {
		return nil, 0, nil
	}
	queue, err = r.Forge.Queue(ctx, r.pr.Ref.Repo, r.pr.BaseBranch)
	for len(queue) > 0 && queue[len(queue)-1].Group == "" {
		queue = queue[:len(queue)-1]
	}
	if own = slices.IndexFunc(queue, func(e pull.QueueEntry) bool { return e.Number == r.pr.Ref.Number }); own < 0 {
		return nil, 0, err
	}
	return queue, own, err
}

// stopGroups takes success from the groups that hold this pull request, if status blocks it. It reads no
// other pull request, since the queue may merge at any moment.
func (r *run) stopGroups(ctx context.Context, status pull.Status) error {
	if r.dry || status.State == pull.Success {
		return nil
	}
	queue, own, err := r.readQueue(ctx)
	for _, entry := range queue[own:] {
		if entry.Status != nil && entry.Status.State == pull.Success {
			err = errors.Join(err, r.setGroup(ctx, entry.Group, named(r.pr.Ref.Number, status)))
		}
	}
	return err
}

// updateGroups brings every group that holds this pull request up to date.
func (r *run) updateGroups(ctx context.Context) error {
	queue, own, err := r.readQueue(ctx)
	if len(queue) > 0 {
		_, err = r.settleGroups(ctx, queue, own)
	}
	return err
}

// settleGroups writes the statuses of the groups from queue[first] on, and returns how the last stands.
func (r *run) settleGroups(ctx context.Context, queue pull.Queue, first int) (standing, error) {
	standings, err := r.groupStandings(ctx, queue, r.pr)
	if err != nil && r.wake.Routine {
		return standing{}, err
	}
	var passed []int
	for i := first; i < len(queue); i++ {
		entry, wanted := queue[i], standings[i]
		if entry.Group == "" || entry.Status != nil && entry.Status.Status == wanted.status && entry.Status.Creator.Is(wanted.self) {
			continue
		}
		// A write that fails may have landed all the same.
		if wanted.status.State == pull.Success {
			passed = append(passed, i)
			err = errors.Join(err, r.setGroup(ctx, entry.Group, wanted.status))
		} else {
			err = errors.Join(err, r.failGroup(ctx, entry.Group, wanted.status))
		}
	}
	if len(passed) == 0 || r.dry {
		return standings[len(queue)-1], err
	}

	again, readErr := r.groupStandings(ctx, queue[:passed[len(passed)-1]+1], nil)
	for _, i := range passed {
		if standings[i] = again[i]; again[i].status.State != pull.Success {
			err = errors.Join(err, r.failGroup(ctx, queue[i].Group, again[i].status))
		}
	}
	return standings[len(queue)-1], errors.Join(err, readErr)
}

func (r *run) setGroup(ctx context.Context, commit pull.SHA, status pull.Status) error {
	return r.do(fmt.Sprintf("status %s on merge group %s", status.State, commit.Short()), func() error {
		return r.Forge.SetStatus(ctx, r.wake.Ref.Repo, commit, status)
	})
}

// failGroup writes a status that blocks, even if the reading took all the time there was. A run that was
// cancelled writes nothing: it has learnt nothing bad, and an error would throw pull requests out of the queue.
func (r *run) failGroup(ctx context.Context, commit pull.SHA, status pull.Status) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return r.setGroup(ctx, commit, status)
}
