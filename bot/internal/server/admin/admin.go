// Package admin checks the admin token, for the API and the console alike, and limits wrong guesses at it.
package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// An address may fail maxFailures times in a window, which begins with its first failure.
	maxFailures = 10
	window      = time.Minute
	// rememberedAddresses bounds the limiter's memory.
	rememberedAddresses = 10_000
)

// A Guard knows the admin token. It is safe for concurrent use.
type Guard struct {
	off    bool
	digest [sha256.Size]byte
	// sessionKey signs sessions.
	sessionKey []byte

	mu       sync.Mutex
	failures *simplelru.LRU[netip.Prefix, failures]
}

type failures struct {
	count int
	until time.Time
}

// New returns a guard, which lets nobody in if the token is empty. pepper is another secret that all
// replicas share: without it, a session could be used to test guesses at the token past the limit.
func New(token, pepper string) *Guard {
	token = strings.TrimSpace(token)
	remembered, _ := simplelru.NewLRU[netip.Prefix, failures](rememberedAddresses, nil) // only a size below 1 fails
	return &Guard{
		off: token == "", digest: sha256.Sum256([]byte(token)),
		sessionKey: sign([]byte(pepper), "qaloop session "+token), failures: remembered,
	}
}

// Off reports whether there is no token.
func (g *Guard) Off() bool { return g.off }

// ErrWrongToken is the error for a token that is not the admin token.
var ErrWrongToken = errors.New("that is not the admin token")

// A LimitedError means that a token was not looked at, because too many wrong ones came from its address.
type LimitedError struct {
	// Seconds is how long to wait, for Retry-After.
	Seconds int
}

func (e *LimitedError) Error() string {
	return fmt.Sprintf("too many wrong tokens came from this address; try again in %d s", e.Seconds)
}

// Check returns nil if a request's sender has given the admin token, and else [ErrWrongToken] or a [*LimitedError].
func (g *Guard) Check(r *http.Request, token string) error {
	digest, from, now := sha256.Sum256([]byte(strings.TrimSpace(token))), network(r), time.Now()
	g.mu.Lock()
	defer g.mu.Unlock()
	failed, _ := g.failures.Get(from)
	if !now.Before(failed.until) {
		failed = failures{until: now.Add(window)}
	}
	if failed.count >= maxFailures {
		return &LimitedError{Seconds: int((failed.until.Sub(now) + time.Second - 1) / time.Second)}
	}
	if !g.off && hmac.Equal(digest[:], g.digest[:]) {
		return nil
	}
	failed.count++
	g.failures.Add(from, failed)
	return ErrWrongToken
}

// Bearer returns the token in a request's Authorization header, and whether there is one.
func Bearer(r *http.Request) (token string, found bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token, strings.EqualFold(scheme, "Bearer")
}

// network is the peer's address or, since one IPv6 host has a whole network, its /64. No header is
// believed: anyone can send X-Forwarded-For.
func network(r *http.Request) netip.Prefix {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // peers with no address share the zero value
	address := peer.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}
