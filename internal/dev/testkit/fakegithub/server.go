// Package fakegithub is a strict stand-in for GitHub's REST API, on loopback. A request that the
// real one would refuse fails the test.
package fakegithub

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The stand-in accepts only this token and this repository. The path prefix is that of an Enterprise Server.
const (
	Token      = "ghs_standInToken0123456789"
	Repository = "acme/shop"
	prefix     = "/api/v3"
)

// Fault is a way for a request to go wrong.
type Fault string

// The faults. The last two come after the request has taken effect.
const (
	None            Fault = ""
	Forbidden       Fault = "403"
	Unprocessable   Fault = "422"
	TooManyRequests Fault = "429"
	SecondaryLimit  Fault = "403 secondary limit"
	HourlyLimit     Fault = "403 hourly limit"
	BadGateway      Fault = "502"
	LateBadGateway  Fault = "502 after the effect"
	LostReply       Fault = "lost reply"
)

// Server is the stand-in. Its fields may be read and set while no request is under way.
type Server struct {
	URL      string
	Checks   []*CheckRun
	Comments []*Comment
	Pulls    []Pull
	Requests []string
	// ReadOnly refuses writes, as for a fork's pull request.
	ReadOnly bool
	// Faults maps a request's number, from 0, to what goes wrong with it.
	Faults map[int]Fault

	t   testing.TB
	mu  sync.Mutex
	mux *http.ServeMux
}

// New starts a stand-in that ends with the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, mux: http.NewServeMux()}
	s.route()
	listener := httptest.NewServer(http.StripPrefix(prefix, s))
	t.Cleanup(listener.Close)
	s.URL = listener.URL + prefix
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault := s.Faults[len(s.Requests)]
	s.Requests = append(s.Requests, r.Method+" "+r.URL.Path)
	body, _ := io.ReadAll(r.Body)
	if err := validate(r, body); err != nil {
		s.reject(w, r, err)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if s.ReadOnly && r.Method != http.MethodGet {
		fault = Forbidden
	}
	switch fault {
	case None:
		s.mux.ServeHTTP(w, r)
	case LostReply:
		s.mux.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	case LateBadGateway:
		s.mux.ServeHTTP(httptest.NewRecorder(), r)
		refuse(w, BadGateway)
	default:
		refuse(w, fault)
	}
}

func refuse(w http.ResponseWriter, fault Fault) {
	status, _ := strconv.Atoi(string(fault[:3]))
	message := "Resource not accessible by integration"
	switch fault {
	case TooManyRequests, SecondaryLimit:
		w.Header().Set("Retry-After", "0")
		message = "You have exceeded a secondary rate limit."
	case HourlyLimit:
		w.Header().Set("X-Ratelimit-Remaining", "0")
		w.Header().Set("X-Ratelimit-Reset", "1")
		message = "API rate limit exceeded"
	case Forbidden:
	default:
		message = http.StatusText(status)
	}
	reply(w, status, map[string]string{"message": message})
}

func (s *Server) reject(w http.ResponseWriter, r *http.Request, err error) {
	s.t.Errorf("GitHub would refuse %s %s: %.600v", r.Method, r.URL, err)
	refuse(w, Unprocessable)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

// handle serves a route of the repository. The handler's error is a refusal.
func (s *Server) handle(route string, handler func(http.ResponseWriter, *http.Request) (any, error)) {
	method, path, _ := strings.Cut(route, " ")
	s.mux.HandleFunc(method+" /repos/"+Repository+path, func(w http.ResponseWriter, r *http.Request) {
		body, err := handler(w, r)
		switch {
		case err != nil:
			s.reject(w, r, err)
		case method == http.MethodPost:
			reply(w, http.StatusCreated, body)
		default:
			reply(w, http.StatusOK, body)
		}
	})
}

func decode(r *http.Request, into any) error {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// page returns one page of a list, and links to the next.
func page[T any](w http.ResponseWriter, r *http.Request, items []T) ([]T, error) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	number, _ := strconv.Atoi(query.Get("page"))
	if size > 100 {
		return nil, fmt.Errorf("per_page is %d", size)
	}
	if size == 0 {
		size = 30
	}
	from := min(len(items), (max(number, 1)-1)*size)
	to := min(len(items), from+size)
	if to < len(items) {
		query.Set("page", strconv.Itoa(max(number, 1)+1))
		next := "http://" + r.Host + prefix + r.URL.Path + "?" + query.Encode()
		w.Header().Set("Link", "<"+next+`>; rel="next"`)
	}
	return append([]T{}, items[from:to]...), nil
}

// byID finds an item whose id is its place in the list, from 1.
func byID[T any](r *http.Request, items []*T) (*T, error) {
	id, err := strconv.Atoi(r.PathValue("id"))
	if err != nil || id < 1 || id > len(items) {
		return nil, fmt.Errorf("there is no id %s", r.PathValue("id"))
	}
	return items[id-1], nil
}
