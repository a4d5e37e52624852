      *> transfer QMGR QUEUE: puts one persistent message in EBCDIC, as
      *> a mainframe program would. A get with MQGMO_CONVERT reads it.
      *>   eval "$(tenace env)"
      *>   cobc -x examples/transfer.cob && ./transfer QM1 DEV.QUEUE.1
       IDENTIFICATION DIVISION.
       PROGRAM-ID. TRANSFER.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01 MQ-CONSTANTS.
           COPY CMQV.
       01 OBJECT-DESCRIPTOR.
           COPY CMQODV.
       01 MESSAGE-DESCRIPTOR.
           COPY CMQMDV.
       01 PUT-OPTIONS.
           COPY CMQPMOV.
       01 QMGR-NAME     PIC X(48).
       01 HCONN         PIC S9(9) COMP-5.
       01 COMP-CODE     PIC S9(9) COMP-5.
       01 REASON        PIC S9(9) COMP-5.
      *> "PAY 100 " and a pound sign, in code page 37.
       01 BODY          PIC X(9) VALUE X'D7C1E840F1F0F040B1'.
       01 BODY-LENGTH   PIC S9(9) COMP-5 VALUE 9.

       PROCEDURE DIVISION.
           ACCEPT QMGR-NAME FROM ARGUMENT-VALUE
           ACCEPT MQOD-OBJECTNAME FROM ARGUMENT-VALUE
           CALL 'MQCONN' USING QMGR-NAME HCONN COMP-CODE REASON
           PERFORM STOP-IF-FAILED

           MOVE MQPER-PERSISTENT TO MQMD-PERSISTENCE
           MOVE MQFMT-STRING TO MQMD-FORMAT
           MOVE 37 TO MQMD-CODEDCHARSETID
           MOVE MQPMO-SYNCPOINT TO MQPMO-OPTIONS
           CALL 'MQPUT1' USING HCONN OBJECT-DESCRIPTOR
               MESSAGE-DESCRIPTOR PUT-OPTIONS BODY-LENGTH BODY
               COMP-CODE REASON
           PERFORM STOP-IF-FAILED
           CALL 'MQCMIT' USING HCONN COMP-CODE REASON
           PERFORM STOP-IF-FAILED

           CALL 'MQDISC' USING HCONN COMP-CODE REASON
           DISPLAY 'The transfer is on the queue.'
           STOP RUN.

       STOP-IF-FAILED.
           IF COMP-CODE NOT = MQCC-OK
               DISPLAY 'Failed with reason ' REASON
               STOP RUN RETURNING 1
           END-IF.
