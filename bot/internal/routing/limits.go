package routing

import (
	"fmt"
	"time"
)

// Day is the rolling window of a daily cap.
const Day = 24 * time.Hour

// A Request asks for a run.
type Request struct {
	To Agent
	// Depth is the number of handoffs in the chain, this one included. A push starts an agent at depth 0.
	Depth    int
	Cooldown time.Duration
}

// Usage is what has gone before a request. Skipped and capped runs are no part of it.
type Usage struct {
	// LastHandoff is when the same agent last started this one on this pull request, or zero.
	LastHandoff time.Time
	// Running means that the target is at work on this pull request.
	Running bool
	// Today counts the target's runs in the last Day.
	Today int
	Spent Money
}

// A Refusal says why a run does not start. The zero value lets it.
type Refusal struct {
	Reason string
	// Skipped tells a cooldown, which is expected, from a cap, which is a limit reached.
	Skipped bool
}

// Check applies the limits in order.
func Check(request Request, usage Usage, maxChain int, now time.Time) Refusal {
	switch {
	case request.Cooldown > 0 && !usage.LastHandoff.IsZero() && now.Sub(usage.LastHandoff) < request.Cooldown:
		return Refusal{Reason: fmt.Sprintf("handoff to %s skipped: cooldown", request.To.Name), Skipped: true}
	case request.Depth > maxChain:
		return Refusal{Reason: fmt.Sprintf("handoff chain stopped at depth %d", maxChain)}
	case usage.Running:
		return Refusal{Reason: request.To.Name + " is already running on this pull request"}
	}
	return Refusal{Reason: request.To.Exhausted(usage.Today, usage.Spent)}
}

// Exhausted says which of its own limits the agent has reached, or nothing if it may run.
func (a Agent) Exhausted(today int, spent Money) string {
	switch {
	case today >= a.DailyCap:
		return fmt.Sprintf("%s has reached its daily cap of %d", a.Name, a.DailyCap)
	case a.Budget > 0 && spent >= a.Budget:
		return fmt.Sprintf("%s has spent %s of its budget of %s", a.Name, spent, a.Budget)
	}
	return ""
}
