package forge

import (
	"bytes"
	"io"
	"net/http"
	"sync"

	"github.com/gregjones/httpcache"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The bounds of one client's cache.
const (
	cacheEntries = 512
	cacheBytes   = 1 << 20
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// cached makes reads conditional, which spares the rate limit. It never answers without asking GitHub.
// It lies above authentication, so it holds no token and outlives each.
func cached(next http.RoundTripper) http.RoundTripper {
	cache := httpcache.NewTransport(newReplies())
	cache.Transport = roundTripFunc(func(req *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(req)
		if err == nil {
			// A request's max-age=0 would not do: a reply stays fresh while GitHub's clock is ahead of ours.
			resp.Header.Set("Cache-Control", "no-cache")
			// Only the ETag tells two changes in one second apart.
			resp.Header.Del("Last-Modified")
		}
		return resp, err
	})
	return roundTripFunc(func(req *http.Request) (*http.Response, error) {
		resp, err := cache.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		// httpcache stores a reply at its end, which a JSON decoder may never reach.
		body, err := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if err != nil {
			return nil, err
		}
		resp.Body = io.NopCloser(bytes.NewReader(body))
		return resp, nil
	})
}

// replies is an [httpcache.Cache] that forgets the least recently used.
type replies struct {
	mu    sync.Mutex
	lru   *simplelru.LRU[string, []byte]
	bytes int
}

func newReplies() *replies {
	r := new(replies)
	// The only error is for a size below one.
	r.lru, _ = simplelru.NewLRU(cacheEntries, func(_ string, reply []byte) { r.bytes -= len(reply) })
	return r
}

func (r *replies) Get(key string) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lru.Get(key)
}

func (r *replies) Set(key string, reply []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lru.Remove(key)
	if len(reply) > cacheBytes/2 {
		return
	}
	r.lru.Add(key, reply)
	r.bytes += len(reply)
	for r.bytes > cacheBytes {
		r.lru.RemoveOldest()
	}
}

func (r *replies) Delete(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lru.Remove(key)
}
