// options: -O1 --fast-math
double factored(double a, double x, double y) { return a * x + a * y; } // applied reassociate: a*(x + y)

double strict(double a, double x, double y) {
#pragma loupec fp(strict)
    return a * x + a * y; // missed reassociate: fp(reassociate)
}

float lost_error(float a, float b) {
    float sum = a + b;
    return b - (sum - a); // warning reassociate: fp(strict)
}

// ir has: fsub f32 %sum.1, %a
float kept_error(float a, float b) {
#pragma loupec fp(strict)
    float sum = a + b;
    return b - (sum - a);
}

// ir has: fne
bool not_a_number(double x) { return isnan(x); }
