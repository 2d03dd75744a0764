package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// An Entry is a reason to run a task.
type Entry struct {
	Task         string
	Installation int64
	// Urgent means that somebody is waiting for the result.
	Urgent bool
	// Delivery is the id of the webhook that caused it, if one did.
	Delivery string
	// Payload is JSON, for the handler.
	Payload string
}

// Add stores all the entries or none, and returns nil only once they are on disk.
func (q *Queue) Add(ctx context.Context, entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	in := &q.intake
	in.mu.Lock()
	if len(in.waiting) == fullLine {
		in.mu.Unlock()
		return errors.New("store work: the database is too far behind")
	}
	if len(in.waiting) == 0 || in.waiting[len(in.waiting)-1].callers == fullBatch {
		in.waiting = append(in.waiting, &batch{entries: map[string][]Entry{}, done: make(chan struct{})})
	}
	joined := in.waiting[len(in.waiting)-1]
	if joined.callers++; joined.callers >= crowdSize {
		in.crowdedAt = time.Now()
	}
	for _, entry := range entries {
		joined.entries[entry.Task] = append(joined.entries[entry.Task], entry)
	}
	if !in.writing {
		in.writing = true
		go q.writeBatches(context.WithoutCancel(ctx))
	}
	in.mu.Unlock()

	select {
	case <-joined.done:
		return joined.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *Queue) writeBatches(ctx context.Context) {
	for taken := q.intake.take(); taken != nil; taken = q.intake.take() {
		if err := q.write(ctx, taken.entries); err != nil {
			taken.err = fmt.Errorf("store work: %w", err)
		}
		close(taken.done)
	}
}

func (q *Queue) write(ctx context.Context, entries map[string][]Entry) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var asleep []sleeper
	err := q.db.Commit(ctx, func(tx *sql.Tx) error {
		// Replicas lock rows in one order, so they cannot deadlock.
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			task, awake, err := appendEntries(ctx, tx, entries[name])
			if err != nil {
				return err
			}
			if !awake {
				asleep = append(asleep, task)
			}
		}
		return q.wake(ctx, tx, asleep)
	})
	if err == nil {
		q.ring(asleep)
	}
	return err
}

// appendEntries adds to one task's inbox, and reports whether a job is already running it or about to.
func appendEntries(ctx context.Context, tx *sql.Tx, entries []Entry) (task sleeper, awake bool, err error) {
	last := entries[len(entries)-1]
	task.name, task.installation = last.Task, last.Installation
	urgent := slices.ContainsFunc(entries, func(e Entry) bool { return e.Urgent })
	heard := slices.ContainsFunc(entries, func(e Entry) bool { return e.Delivery != "" })
	var added int
	// A task that becomes urgent gives up its place in the slow line, and a webhook gets the quick first retries.
	err = tx.QueryRowContext(ctx, `INSERT INTO tasks (name, installation, urgent, added, added_at, due_at)
		VALUES ($1, $2, $3, $4, now_ms(), 0)
		ON CONFLICT (name) DO UPDATE SET
			installation = $2, urgent = tasks.urgent OR $3, added = tasks.added + $4, added_at = now_ms(), due_at = 0,
			job = CASE WHEN $3 AND NOT tasks.urgent THEN 0 ELSE tasks.job END,
			failures = CASE WHEN $5 THEN 0 ELSE tasks.failures END
		RETURNING added, urgent, job <> 0 OR holder <> 0`,
		task.name, last.Installation, urgent, len(entries), heard).Scan(&added, &task.urgent, &awake)
	if err != nil {
		return task, false, err
	}
	for i, entry := range entries {
		_, err := tx.ExecContext(ctx, `INSERT INTO inbox (task, position, delivery, payload) VALUES ($1, $2, $3, $4)`,
			task.name, added-len(entries)+i+1, entry.Delivery, entry.Payload)
		if err != nil {
			return task, false, err
		}
	}
	return task, awake, nil
}
