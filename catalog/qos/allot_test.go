package qos

import (
	"math"
	"math/rand/v2"
	"testing"
)

func lossy(t *testing.T, curve string, sites ...SiteLoad) *Load {
	var spec Spec
	if err := spec.Set("qos_loss", curve); err != nil {
		t.Fatal(err)
	}
	return &Load{Loss: spec.Loss, Sites: sites}
}

func TestAllotDropsWhereLeastIsLost(t *testing.T) {
	whole := func(work float64) SiteLoad { return SiteLoad{Work: work, Share: 1} }
	skewed := make(Histogram, Grades)
	skewed[0], skewed[Grades-1] = 0.9, 0.1
	for name, test := range map[string]struct {
		loads []*Load
		keeps []float64
	}{
		"nothing while all fits": {[]*Load{lossy(t, "100:1, 0:0", whole(0.5)), {Fixed: 0.3}}, []float64{1}},
		"around a lossless one":  {[]*Load{lossy(t, "100:1, 0:0", whole(0.8)), {Fixed: 0.4}}, []float64{0.5}},
		"the tolerant one":       {[]*Load{lossy(t, "100:1, 0:0", whole(0.5)), lossy(t, "100:1, 20:0.9, 0:0", whole(0.5))}, []float64{1, 0.6}},
		"the costly one":         {[]*Load{lossy(t, "100:1, 0:0", whole(0.2)), lossy(t, "100:1, 0:0", whole(0.8))}, []float64{1, 0.75}},
		"the costly branch":      {[]*Load{lossy(t, "100:1, 0:0", SiteLoad{Work: 0.2, Share: 0.5}, SiteLoad{Work: 1.2, Share: 0.5})}, []float64{1, 0.5}},
		"rows of little value":   {[]*Load{lossy(t, "100:1, 0:0", whole(0.7)), lossy(t, "100:1, 0:0", SiteLoad{Work: 0.2, Share: 1, Grades: skewed})}, []float64{1, 0.5}},
	} {
		Allot(test.loads, 1)
		i := 0
		for _, l := range test.loads {
			for _, site := range l.Sites {
				if math.Abs(site.Keep-test.keeps[i]) > 1e-6 {
					t.Errorf("%s: site %d keeps %v, not %v", name, i, site.Keep, test.keeps[i])
				}
				i++
			}
		}
	}
}

func TestDampSettlesDespiteNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	keep, changes := 1.0, 0
	for round := range 200 {
		next := Damp(keep, 0.3*(0.97+0.06*random.Float64()))
		if round > 0 && next != keep {
			changes++
		}
		keep = next
	}
	rounds := 0
	for ; keep < 1; rounds++ {
		keep = Damp(keep, 1)
	}
	if changes > 1 || rounds > 10 {
		t.Errorf("it changed %d times under a steady load, and took %d rounds to lift", changes, rounds)
	}
}

func TestCutoffKeepsTheBestShare(t *testing.T) {
	h := make(Histogram, Grades)
	h[8], h[32] = 0.8, 0.2
	for keep, want := range map[float64]float64{1: 0, 0.6: 8.5 / Grades, 0.1: 32.5 / Grades} {
		if got := h.Cutoff(keep); math.Abs(got-want) > 1e-9 {
			t.Errorf("keeping %v needs a cutoff of %v, not %v", keep, want, got)
		}
	}
}
