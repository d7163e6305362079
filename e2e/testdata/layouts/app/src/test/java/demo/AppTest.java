package demo;

public class AppTest {
    @org.junit.Test
    public void works() {
        org.junit.Assert.assertEquals(3, App.value());
    }
}
