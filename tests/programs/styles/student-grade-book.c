/* Reads students' marks, sorts them by average and prints a grade for each. */
#include <stdio.h>
#include <string.h>
#define MAX 30

struct Student {
    char name[20];
    int marks[3];
    float average;
};

char grade(float avg)
{
    switch ((int)avg / 10) {
    case 10:
    case 9: return 'A';
    case 8: return 'B';
    case 7: return 'C';
    default: return 'F';
    }
}

int main()
{
    struct Student s[MAX], temp;
    int n, i, j;
    printf("Enter number of students: ");
    scanf("%d", &n);
    for (i = 0; i < n; i++) {
        int total = 0;
        scanf("%s", s[i].name);
        for (j = 0; j < 3; j++) {
            scanf("%d", &s[i].marks[j]);
            total = total + s[i].marks[j];
        }
        s[i].average = total / 3.0;
    }
    for (i = 0; i < n - 1; i++)
        for (j = 0; j < n - i - 1; j++)
            if (s[j].average < s[j + 1].average ||
                (s[j].average == s[j + 1].average && strcmp(s[j].name, s[j + 1].name) > 0)) {
                temp = s[j];
                s[j] = s[j + 1];
                s[j + 1] = temp;
            }
    printf("\n%-10s %7s %s\n", "Name", "Average", "Grade");
    for (i = 0; i < n; i++)
        printf("%-10s %7.2f %c\n", s[i].name, s[i].average, grade(s[i].average));
    return 0;
}
