package demo;

public class SmokeTest {
    @org.junit.Test
    public void works() {
        org.junit.Assert.assertEquals(1, "a".length());
    }
}
