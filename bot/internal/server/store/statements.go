package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"strings"
)

// keptStatements is far more than the server and River use together.
const keptStatements = 256

// A preparingConnector makes SQLite connections that keep their statements compiled, as pgx does for
// PostgreSQL. Compiling costs SQLite more than running the queue's short statements.
type preparingConnector struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &preparingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

// A preparingConn needs no lock, since database/sql makes one call at a time. A statement that has begun runs
// to its end: an interrupt would cost the only connection.
type preparingConn struct {
	sqliteConn
	idle map[string]sqliteStatement
}

func (c *preparingConn) take(query string) (sqliteStatement, error) {
	if statement, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return statement, nil
	}
	statement, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

func (c *preparingConn) giveBack(query string, statement sqliteStatement) error {
	// A pragma takes effect as it is compiled.
	if _, kept := c.idle[query]; kept || len(c.idle) == keptStatements || strings.HasPrefix(query, "PRAGMA") {
		return statement.Close()
	}
	c.idle[query] = statement
	return nil
}

func (c *preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.take(query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(context.WithoutCancel(ctx), args)
	if err != nil {
		_ = statement.Close() // it would repeat err
		return nil, err
	}
	return result, c.giveBack(query, statement)
}

func (c *preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.take(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(context.WithoutCancel(ctx), args)
	if err != nil {
		_ = statement.Close() // it would repeat err
		return nil, err
	}
	return borrowingRows{rows, func() error { return c.giveBack(query, statement) }}, nil
}

func (c *preparingConn) Close() error {
	var err error
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}

type borrowingRows struct {
	driver.Rows
	giveBack func() error
}

func (r borrowingRows) Close() error { return errors.Join(r.Rows.Close(), r.giveBack()) }
