// Package queue holds the work that the server owes, and sees that it is done.
//
// A task is a name with an inbox of entries. The inbox is the truth; River's jobs only wake a worker, so a
// job that is lost or repeated does no harm. A worker runs a task under a lease, which keeps every other
// worker on every replica out, and takes all of its entries at once. An entry that arrives meanwhile causes
// another run.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// Options configure a [Queue].
type Options struct {
	// Handle runs a task. Its context ends when the lease is lost, or its time is up.
	Handle func(context.Context, *Task) Outcome
	// Periodic entries are added every Period, by one replica. A Period of 0 means never.
	Periodic []Entry
	Period   time.Duration
	Log      *slog.Logger
}

// Urgent and other tasks have workers of their own, so that a sweep never delays an event.
const (
	urgentQueue   = "events"
	urgentWorkers = 32
	otherQueue    = "sweeps"
	otherWorkers  = 4
)

const (
	runTimeout = 5 * time.Minute
	// A run that is out of time keeps its lease until jobTimeout, so that it can still take a pass away.
	jobTimeout = runTimeout + 2*time.Minute
	// queryTimeout is well inside the ten seconds that GitHub gives a webhook.
	queryTimeout = 5 * time.Second
)

// A Queue stores entries from the moment it is made, and runs tasks between Start and Stop.
type Queue struct {
	db      *store.DB
	options Options
	river   *river.Client[*sql.Tx]
	bell    bell
	intake  intake

	runTimeout time.Duration

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// New returns a queue in db.
func New(db *store.DB, options Options) (*Queue, error) {
	q := &Queue{db: db, options: options, runTimeout: runTimeout}
	driver := db.River
	if !db.Postgres() {
		q.bell = make(bell, bellCapacity)
		driver = belledDriver{driver, q.bell}
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeUp]) error {
		return q.run(ctx, job.Args.Task, job.ID)
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[tick]) error {
		return q.Add(ctx, options.Periodic...)
	}))
	config := &river.Config{
		Logger:  slog.New(warningsOnly{options.Log.Handler()}),
		Workers: workers,
		Queues:  map[string]river.QueueConfig{urgentQueue: {MaxWorkers: urgentWorkers}, otherQueue: {MaxWorkers: otherWorkers}},
		// Tasks keep their own count of failures and are woken by a new job.
		MaxAttempts:                 1,
		FetchCooldown:               river.FetchCooldownMin,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        2 * jobTimeout,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
	}
	if options.Period > 0 {
		config.PeriodicJobs = append(config.PeriodicJobs, river.NewPeriodicJob(river.PeriodicInterval(options.Period),
			func() (river.JobArgs, *river.InsertOpts) { return tick{}, &river.InsertOpts{Queue: urgentQueue} }, nil))
	}
	var err error
	q.river, err = river.NewClient(driver, config)
	return q, err
}

type wakeUp struct {
	Task string `json:"task"`
}

func (wakeUp) Kind() string { return "wake_up" }

type tick struct{}

func (tick) Kind() string { return "tick" }

// warningsOnly keeps River's progress reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// Start begins to run tasks, and goes on until Stop, whatever becomes of ctx.
func (q *Queue) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := q.river.Start(ctx); err != nil {
		return fmt.Errorf("start the queue: %w", err)
	}
	ctx, q.stopWatching = context.WithCancel(ctx)
	q.watching.Go(func() { q.watch(ctx) })
	return nil
}

// Stop lets running tasks finish until ctx ends, and then interrupts them. They stay owed.
func (q *Queue) Stop(ctx context.Context) error {
	if q.stopWatching == nil {
		return nil
	}
	q.stopWatching()
	q.watching.Wait()
	if err := q.river.Stop(ctx); err == nil || !errors.Is(err, ctx.Err()) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	return q.river.StopAndCancel(ctx)
}
