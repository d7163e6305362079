package demo.app;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class TillTest {
    @Test
    public void doubles() {
        assertEquals(8, new Till().twice(4));
    }
}
