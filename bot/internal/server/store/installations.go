package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// An Installation is what the replicas share about one installation of the App.
type Installation struct {
	// ConfigVersion rises whenever the organisation's default configuration may have changed.
	ConfigVersion int64
	// SweepFrom is the repository at which the next sweep starts.
	SweepFrom string
}

// Installation returns the zero value for an installation that nothing is known about.
func (db *DB) Installation(ctx context.Context, id int64) (Installation, error) {
	var found Installation
	err := db.QueryRowContext(ctx, `SELECT config_version, sweep_from FROM installations WHERE id = $1`, id).
		Scan(&found.ConfigVersion, &found.SweepFrom)
	if errors.Is(err, sql.ErrNoRows) {
		return found, nil
	}
	return found, err
}

// Installations lists the installations that anything is stored about.
func (db *DB) Installations(ctx context.Context) ([]int64, error) {
	return All(ctx, db, func(id *int64) []any { return []any{id} },
		`SELECT id FROM installations UNION SELECT installation FROM pulls UNION SELECT installation FROM tasks WHERE installation <> 0`)
}

// ExpireConfig makes every replica read the organisation's default configuration again.
func (db *DB) ExpireConfig(ctx context.Context, installation int64) error {
	_, err := db.ExecContext(ctx, `INSERT INTO installations (id, config_version) VALUES ($1, 1)
		ON CONFLICT (id) DO UPDATE SET config_version = installations.config_version + 1`, installation)
	return err
}

// SetSweepFrom says at which repository the next sweep starts.
func (db *DB) SetSweepFrom(ctx context.Context, installation int64, repo string) error {
	_, err := db.ExecContext(ctx, `INSERT INTO installations (id, sweep_from) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET sweep_from = excluded.sweep_from`, installation, repo)
	return err
}

// ForgetInstallation deletes everything about a removed installation, its queued work included.
func (db *DB) ForgetInstallation(ctx context.Context, id int64) error {
	return db.Transact(ctx, func(tx *sql.Tx) error {
		for _, statement := range []string{
			`DELETE FROM tasks WHERE installation = $1 AND holder = 0`,
			`DELETE FROM pulls WHERE installation = $1`,
			`DELETE FROM installations WHERE id = $1`,
		} {
			if _, err := tx.ExecContext(ctx, statement, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// RedeliveredTo returns the time, by GitHub's clock, up to which failed deliveries have been sent again.
func (db *DB) RedeliveredTo(ctx context.Context) (time.Time, error) {
	var at int64
	err := db.QueryRowContext(ctx, `SELECT redelivered_to FROM app`).Scan(&at)
	return time.UnixMilli(at), err
}

// SetRedeliveredTo sets the time that [DB.RedeliveredTo] returns.
func (db *DB) SetRedeliveredTo(ctx context.Context, at time.Time) error {
	_, err := db.ExecContext(ctx, `UPDATE app SET redelivered_to = $1`, at.UnixMilli())
	return err
}
