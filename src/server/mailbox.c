#include "server/mailbox.h"

#include "server/system.h"

#include <unistd.h>

bool mailbox_open(Mailbox *mailbox)
{
    *mailbox = (Mailbox){bell_open(), PTHREAD_MUTEX_INITIALIZER, NULL, &mailbox->first};
    return mailbox->bell >= 0;
}

void mailbox_close(Mailbox *mailbox)
{
    pthread_mutex_destroy(&mailbox->lock);
    close(mailbox->bell);
}

void mailbox_post(Mailbox *mailbox, Letter *letter, void (*open)(Letter *letter))
{
    *letter = (Letter){open, NULL};
    /* The bell rings under the lock because the reader may close the mailbox right after. */
    pthread_mutex_lock(&mailbox->lock);
    if (!mailbox->first) {
        bell_ring(mailbox->bell);
    }
    *mailbox->end = letter;
    mailbox->end = &letter->next;
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_deliver(Mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    bell_silence(mailbox->bell);
    Letter *letter = mailbox->first;
    mailbox->first = NULL;
    mailbox->end = &mailbox->first;
    pthread_mutex_unlock(&mailbox->lock);
    while (letter) {
        Letter *next = letter->next;
        letter->open(letter);
        letter = next;
    }
}
