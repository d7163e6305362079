package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Ignore;
import org.junit.Test;

public class SumsTest {
    @Test
    public void adds() {
        assertEquals(3, Sums.add(1, 2));
    }

    @Test
    public void addsZero() {
        assertEquals(1, Sums.add(1, 0));
    }

    @Ignore
    @Test
    public void overflows() {}
}
