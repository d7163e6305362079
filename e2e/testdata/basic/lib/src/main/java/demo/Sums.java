package demo;

public class Sums {
    public static int add(int a, int b) {
        return a + b;
    }

    public static int negate(int a) {
        return -a;
    }
}
