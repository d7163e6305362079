package demo;

public class Idle {
    public static int value() {
        return 4;
    }
}
