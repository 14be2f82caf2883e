package workers_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/repool/repool/workers"
)

// A model is a pool as arithmetic.
type model struct {
	workers.Stats
	queue int
}

func (m *model) hasRoom() bool { return m.Running < m.Max || m.Queued < m.queue }

func (m *model) settle() {
	for {
		switch {
		case m.Queued > 0 && m.Running < m.Max:
			m.Queued--
			m.Running++
		case m.Blocked > 0 && m.hasRoom():
			m.Blocked--
			m.Queued++
		default:
			return
		}
	}
}

func TestAgainstAModel(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c := workers.Config{Max: 1 + rng.IntN(4), Queue: []int{workers.NoQueue, 1, 2, 7}[seed%4]}
		inBubble(t, c, func(t *testing.T, p *workers.Pool) {
			m := model{workers.Stats{Max: c.Max}, max(c.Queue, 0)}
			hold := make(gate)
			for step := 0; step < 300 && !t.Failed(); step++ {
				switch roll := rng.IntN(10); {
				case roll < 2:
					err := p.TryGo(hold.pass)
					if errors.Is(err, workers.ErrFull) == m.hasRoom() {
						t.Errorf("TryGo = %v in %+v", err, m)
					}
					if err == nil {
						m.Queued++
					} else {
						m.Rejected++
					}
				case roll < 5:
					go func() { wantErr(t, p.Go(hold.pass), nil) }()
					m.Blocked++
				case roll < 6:
					m.Max = 1 + rng.IntN(6)
					check(t, p.Resize(m.Max))
				case m.Running > 0:
					hold <- struct{}{}
					m.Running--
					m.Completed++
				}
				m.settle()
				m.Workers = settledWorkers(p)
				wantStats(t, p, m.Stats)
			}
			if t.Failed() {
				t.Logf("seed %d", seed)
			}
			close(hold)
			settledWorkers(p)
		})
	}
}
