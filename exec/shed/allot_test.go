package shed

import (
	"math"
	"math/rand/v2"
	"testing"

	"aurora-sql/catalog/qos"
)

func lossy(t *testing.T, curve string, sites ...siteLoad) *load {
	var spec qos.Spec
	if err := spec.Set("qos_loss", curve); err != nil {
		t.Fatal(err)
	}
	return &load{loss: spec.Loss, sites: sites}
}

func TestAllotDropsWhereLeastIsLost(t *testing.T) {
	whole := func(work float64) siteLoad { return siteLoad{work: work, share: 1} }
	skewed := make(histogram, grades)
	skewed[0], skewed[grades-1] = 0.9, 0.1
	for name, test := range map[string]struct {
		loads []*load
		keeps []float64
	}{
		"nothing while all fits": {[]*load{lossy(t, "100:1, 0:0", whole(0.5)), {fixed: 0.3}}, []float64{1}},
		"around a lossless one":  {[]*load{lossy(t, "100:1, 0:0", whole(0.8)), {fixed: 0.4}}, []float64{0.5}},
		"the tolerant one":       {[]*load{lossy(t, "100:1, 0:0", whole(0.5)), lossy(t, "100:1, 20:0.9, 0:0", whole(0.5))}, []float64{1, 0.6}},
		"the costly one":         {[]*load{lossy(t, "100:1, 0:0", whole(0.2)), lossy(t, "100:1, 0:0", whole(0.8))}, []float64{1, 0.75}},
		"the costly branch":      {[]*load{lossy(t, "100:1, 0:0", siteLoad{work: 0.2, share: 0.5}, siteLoad{work: 1.2, share: 0.5})}, []float64{1, 0.5}},
		"rows of little value":   {[]*load{lossy(t, "100:1, 0:0", whole(0.7)), lossy(t, "100:1, 0:0", siteLoad{work: 0.2, share: 1, grades: skewed})}, []float64{1, 0.5}},
	} {
		allot(test.loads, 1)
		i := 0
		for _, l := range test.loads {
			for _, site := range l.sites {
				if math.Abs(site.keep-test.keeps[i]) > 1e-6 {
					t.Errorf("%s: site %d keeps %v, not %v", name, i, site.keep, test.keeps[i])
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
		next := damp(keep, 0.3*(0.97+0.06*random.Float64()))
		if round > 0 && next != keep {
			changes++
		}
		keep = next
	}
	rounds := 0
	for ; keep < 1; rounds++ {
		keep = damp(keep, 1)
	}
	if changes > 1 || rounds > 10 {
		t.Errorf("it changed %d times under a steady load, and took %d rounds to lift", changes, rounds)
	}
}

func TestCutoffKeepsTheBestShare(t *testing.T) {
	h := make(histogram, grades)
	h[8], h[32] = 0.8, 0.2
	for keep, want := range map[float64]float64{1: 0, 0.6: 8.5 / grades, 0.1: 32.5 / grades} {
		if got := h.cutoff(keep); math.Abs(got-want) > 1e-9 {
			t.Errorf("keeping %v needs a cutoff of %v, not %v", keep, want, got)
		}
	}
}
